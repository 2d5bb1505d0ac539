"""The table of escalations. It is derived from the signals, so fold before you read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import sqlalchemy as sa

from afterword.signals.signal import Signal
from afterword.store import tables
from afterword.store.database import Store
from afterword.store.escalation import STATES, Escalation, escalations_of
from afterword.store.tables import escalations as table

COLUMNS = [table.c[field.name] for field in fields(Escalation)]


@dataclass(frozen=True, slots=True)
class Filter:
    """`of_runs` maps `skill`, `agent` or `model` to a name; None is a run that does not say.

    `but_tasks` are the ids of supervised tasks whose stops are left out.
    """

    states: Collection[str] = STATES
    since: float | None = None
    severity: str | None = None
    blocking: bool = False
    run_id: str | None = None
    of_runs: Mapping[str, str | None] | None = None
    but_tasks: Collection[str] = ()

    def conditions(self, store: Store) -> list[Any]:
        terms = [table.c.project == store.project]
        if self.since is not None:
            terms.append(table.c.at >= self.since)
        if self.severity:
            terms.append(table.c.severity == self.severity)
        if self.blocking:
            terms.append(table.c.blocking)
        if self.run_id is not None:
            terms.append(table.c.run_id == self.run_id)
        if self.but_tasks:
            terms.append(~(table.c.of_task & table.c.run_id.in_(self.but_tasks)))
        if self.of_runs:
            run = tables.runs.c
            theirs = (run[name] == value for name, value in self.of_runs.items())
            is_its_run = run.project == store.project, run.run_id == table.c.run_id
            terms.append(sa.exists().where(*is_its_run, *theirs))
        return terms


def rebuild(
    store: Store, connection: sa.Connection, by_run: Mapping[str, Sequence[Signal]]
) -> None:
    """`by_run` has all the signals of each run, oldest first."""
    made = [one for run_id, theirs in by_run.items() for one in escalations_of(run_id, theirs)]
    if made:
        store.delete(connection, table.c.run_id, {one.run_id for one in made})
        rows = [{"project": store.project, "urgency": e.urgency, **asdict(e)} for e in made]
        connection.execute(table.insert(), rows)


def find(store: Store, which: Filter, limit: int | None = None) -> list[Escalation]:
    """By state, and in each the most urgent first, then the newest."""
    query = sa.select(*COLUMNS).where(*which.conditions(store))
    query = query.order_by(table.c.urgency.desc(), table.c.at.desc(), table.c.seq.desc())
    with store.read() as connection:
        return [
            Escalation(*row)
            for state in which.states
            for row in connection.execute(query.where(table.c.state == state).limit(limit))
        ][:limit]


def newest(store: Store, which: Filter) -> list[Escalation]:
    """In any state."""
    query = sa.select(*COLUMNS).where(*which.conditions(store)).order_by(table.c.at.desc())
    with store.read() as connection:
        return [Escalation(*row) for row in connection.execute(query)]


def count(store: Store, which: Filter) -> int:
    terms = [*which.conditions(store), table.c.state.in_(which.states)]
    with store.read() as connection:
        return connection.scalar(sa.select(sa.func.count()).where(*terms)) or 0


def starting_with(store: Store, prefix: str, limit: int) -> list[Escalation]:
    """Ids are hexadecimal, so those that start alike lie before the same start with a `g`."""
    query = sa.select(*COLUMNS).where(
        table.c.project == store.project, table.c.id.between(prefix, prefix + "g")
    )
    with store.read() as connection:
        return [Escalation(*row) for row in connection.execute(query.limit(limit))]
