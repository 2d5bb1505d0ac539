import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from afterword.core.paths import Places
from afterword.intake.sharing.push import push
from afterword.signals.normalise import normalise
from afterword.store import outbox, signals
from afterword.store.project import Project
from tests.support.server import Server
from tests.support.signals import execution

pytestmark = pytest.mark.slow

CLIENTS, EACH = 16, 600


def test_no_acknowledged_signal_is_lost_or_doubled_when_server_and_database_are_killed(
    postgres, tmp_path, monkeypatch
):
    url = postgres.new_database()

    def stored():
        with psycopg.connect(url) as connection:
            return [row[0] for row in connection.execute("SELECT id FROM signals")]

    machines, made = [], set()
    for number in range(CLIENTS):
        machines.append(Project(Places(str(tmp_path / f"machine{number}"))))
        own = [normalise(execution(f"m{number}-{n}")) for n in range(EACH)]
        made |= {signal.id for signal in signals.add(machines[-1].store, own)}

    flags = ("--workers", "2", "--rate", "0")
    with Server(tmp_path / "server", *flags, AFTERWORD_DATABASE_URL=url) as server:
        monkeypatch.setenv("AFTERWORD_API_URL", server.url)
        together = threading.Barrier(CLIENTS)

        def drain(machine):
            together.wait()
            return push(machine, 300).waiting

        with ThreadPoolExecutor(CLIENTS) as pool:
            left = pool.map(drain, machines)
            while len(stored()) < len(made) // 5:
                time.sleep(0.01)
            server.kill()
            postgres.kill()
            assert sum(left) > 0
            postgres.start()
            waiting = {s.id for machine in machines for s in outbox.waiting(machine.store, "team")}
            assert set() < made - waiting <= set(stored())

            server.start()
            assert sum(pool.map(drain, machines)) == 0
        assert sorted(stored()) == sorted(made)

        postgres.kill()
        refused = server.http.post("/v1/signals", json=execution("late"))
        unwell = server.http.get("/health")
        postgres.start()
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "60")
        assert unwell.status_code == 503
        assert server.http.post("/v1/signals", json=execution("late")).status_code == 202
    for machine in machines:
        machine.close()
