"""Time each page of the dashboard with 100,000 signals stored, and with a million."""

import argparse
import contextlib
import os
import statistics
import time

from harness import need_postgres, row, scratch

from afterword.intake.collect import collect
from afterword.learning.find_patterns import update_patterns
from afterword.store import signals
from afterword.store.project import open_project
from tests.support import team
from tests.support.postgres import Postgres
from tests.support.server import Server

SIZES = (100_000, 1_000_000)
RECENT_RUNS = 1_000
ROUNDS = 7
PAGES = ("", "trust", "patterns", "skills", "escalations", "runs", "rules", "tasks", "certificates")


def seed(folder, size):
    """The same two recent weeks, and before them as many runs as make up `size` signals."""
    folder.mkdir()
    team.play(folder, RECENT_RUNS)
    with open_project(folder) as project:
        collect(project)
        pattern = update_patterns(project, "7d").patterns[0].id
        _, recent = signals.find(project.store, limit=1)
        with project.store.write() as connection:
            team.add_history(connection, (size - recent + 1) // 2)
            if not project.store.is_sqlite:
                connection.exec_driver_sql("ANALYZE")  # as autovacuum would have, over time
    return pattern


def took(server, path):
    began = time.perf_counter()
    size = len(server.http.get(path).raise_for_status().content)
    return time.perf_counter() - began, size


def compare(store, programs):
    with scratch() as folder, contextlib.ExitStack() as stack:
        if database := programs and Postgres(programs):
            stack.callback(database.remove)
        servers = []
        for size in SIZES:
            if database:
                os.environ["AFTERWORD_DATABASE_URL"] = database.new_database()
            pattern = seed(folder / str(size), size)
            servers.append(stack.enter_context(Server(folder / str(size), "--rate", "0")))
        paths = {
            name or "overview": f"/dashboard/{name}".rstrip("/") + "?window=7d" for name in PAGES
        }
        paths["overview, automatic window"] = "/dashboard"
        paths["one pattern"] = f"/dashboard/pattern?window=7d&id={pattern}"
        paths["one run"] = f"/dashboard/run?id={team.TRACED}"
        for server in servers:  # drift is worked out once, in the background
            while "being worked out" in server.http.get(paths["trust"]).text:
                time.sleep(0.5)
        for name, path in paths.items():
            rounds = [[took(server, path) for server in servers] for _ in range(ROUNDS + 1)][1:]
            few, many = (statistics.median(r[side][0] for r in rounds) for side in (0, 1))
            sizes = [f"{size / 1000:.0f} KB" for _, size in rounds[-1]]
            ours = f"{many * 1000:.0f} ms, {sizes[1]}: {many / few:.2f}×"
            baseline = f"{few * 1000:.0f} ms, {sizes[0]}"
            row(f"{store}: {name}", ours, baseline, "at most 2×", many <= 2 * few)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("SQLite", "PostgreSQL"))
    only = parser.parse_args().only
    stores = {"SQLite": None, "PostgreSQL": only != "SQLite" and need_postgres()}
    for store in [only] if only else stores:
        compare(store, stores[store])


if __name__ == "__main__":
    main()
