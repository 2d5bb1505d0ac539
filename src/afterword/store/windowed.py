"""Reads for the dashboard. Each follows an index, so its cost does not grow with the history."""

from collections.abc import Collection
from typing import Literal

import sqlalchemy as sa

from afterword.signals.signal import Signal
from afterword.store import signals, tables
from afterword.store.database import Store


def has_more_than(store: Store, of: Literal["runs", "notes"], rows: int) -> bool:
    table = tables.runs if of == "runs" else tables.notes
    query = sa.select(table.c.at).where(table.c.project == store.project)
    with store.read() as connection:
        return connection.scalar(query.order_by(table.c.at).offset(rows).limit(1)) is not None


def latest_run_time(store: Store) -> float | None:
    query = sa.select(sa.func.max(tables.runs.c.at)).where(tables.runs.c.project == store.project)
    with store.read() as connection:
        latest: float | None = connection.scalar(query)
    return latest


def reviews_around(store: Store, at: float) -> list[Signal]:
    """The partnership signals of that moment."""
    return signals.find(store, types=["partnership"], since=at - 1, until=at + 1)[0]


def signals_of(store: Store, run_ids: Collection[str]) -> dict[str, list[Signal]]:
    with store.read() as connection:
        return signals.of_runs(store, connection, run_ids)


def project_names(store: Store, most: int = 200) -> list[str]:
    """Each step of this finds the next name in an index; DISTINCT would read all of it."""
    name, names = tables.signals.c.project, [""]
    with store.read() as connection:
        while len(names) <= most:
            following = connection.scalar(sa.select(sa.func.min(name)).where(name > names[-1]))
            if following is None:
                break
            names.append(following)
    return names[1:]


def last_arrivals(store: Store) -> list[int | None]:
    """The numbers of the last signal and the last event, in any project."""
    queries = (sa.select(sa.func.max(table.c.seq)) for table in (tables.signals, tables.events))
    with store.read() as connection:
        return [connection.scalar(query) for query in queries]
