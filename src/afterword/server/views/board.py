"""The Board: one project in one window. Each part is read when it is first asked for."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from afterword.learning.patterns import store as patterns
from afterword.learning.patterns.health import SkillHealth, skill_health
from afterword.learning.patterns.model import Pattern
from afterword.learning.patterns.registry import Entry
from afterword.learning.trust.calibration import UNKNOWN
from afterword.server.views.patterns import Placed, place_notes
from afterword.signals.protocol import SEVERITIES
from afterword.signals.signal import Signal
from afterword.store import events, runs, signals, tables, windowed
from afterword.store.project import Project
from afterword.store.run import Run
from afterword.store.window import Window

FACETS = ("skill", "agent", "model")


@dataclass(frozen=True, slots=True)
class Scope:
    """Whose runs to look at. Empty is anyone's, and `unknown` those that do not say."""

    skill: str = ""
    agent: str = ""
    model: str = ""

    def holds(self, run: Run) -> bool:
        return all(getattr(self, name) in ("", getattr(run, name) or UNKNOWN) for name in FACETS)


@dataclass(frozen=True, slots=True)
class Escalation:
    """From an escalation signal, or from the block of that name in an execution."""

    run: Run
    at: float
    reason: str
    severity: str | None
    blocking: bool
    requested_action: str | None

    @property
    def urgency(self) -> tuple[bool, int, float]:
        rank = SEVERITIES.index(self.severity) if self.severity in SEVERITIES else 1
        return self.blocking, rank, self.at


class Board:
    """`regroup` is called when the window has a wording that no grouping has placed yet."""

    def __init__(
        self, project: Project, window: Window, scope: Scope, regroup: Callable[[], None]
    ) -> None:
        self.project = project
        self.window = window
        self.scope = scope
        self.now = time.time()
        self._regroup = regroup

    @cached_property
    def everyones_runs(self) -> list[Run]:
        return runs.runs(self.project.store, self.window.since)

    @cached_property
    def runs(self) -> list[Run]:
        """Oldest first."""
        return [run for run in self.everyones_runs if self.scope.holds(run)]

    def names(self, facet: str) -> list[str]:
        """The skills, agents or models in the window, the busiest first."""
        seen = Counter(getattr(run, facet) or UNKNOWN for run in self.everyones_runs)
        return [name for name, _ in seen.most_common()]

    @cached_property
    def latest_run_at(self) -> float | None:
        return windowed.latest_run_time(self.project.store)

    @cached_property
    def earlier_runs(self) -> list[Run]:
        """Those of the window before this one."""
        if (since := self.window.since) is None:
            return []
        before = [tables.runs.c.at < since]
        found = runs.runs(self.project.store, 2 * since - self.now, where=before)
        return [run for run in found if self.scope.holds(run)]

    @cached_property
    def health(self) -> list[SkillHealth]:
        return skill_health([*self.earlier_runs, *self.runs], self.window, self.now)

    @cached_property
    def ailing(self) -> list[SkillHealth]:
        """Skills in poor health, less those that a person dismissed."""
        dismissed = {entry.id for entry in self.entries.values() if entry.state == "wont-fix"}
        return [health for health in self.health if health.severity and health.id not in dismissed]

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return patterns.entries(self.project.store)

    @cached_property
    def placed(self) -> Placed:
        return place_notes(self.project, self.window, self.runs_of, self._regroup)

    @cached_property
    def patterns(self) -> list[Pattern]:
        """Every group that the scope has a part in, those that need attention first."""
        if self.scope == Scope():
            return self.placed.patterns
        ours = {run.run_id for run in self.runs}
        return [
            pattern
            for pattern in self.placed.patterns
            if not ours.isdisjoint(pattern.runs)
            or (not pattern.runs and self.scope.skill in pattern.skills)
        ]

    def runs_of(self, run_ids: Iterable[str]) -> dict[str, Run]:
        """These runs, whether or not they lie in the window."""
        wanted = set(run_ids)
        found = {run.run_id: run for run in self.everyones_runs if run.run_id in wanted}
        if rest := wanted - found.keys():
            found |= {run.run_id: run for run in runs.runs(self.project.store, run_ids=rest)}
        return found

    def runs_named(self, times: Mapping[str, float]) -> list[Run]:
        """Oldest first. A session that was only observed has just its id and this time."""
        known = self.runs_of(times)
        found = (known.get(run_id) or Run(run_id, at) for run_id, at in times.items())
        return sorted(found, key=lambda run: run.at)

    def runs_with(self, rule: str, *kinds: str) -> list[Run]:
        """Those whose journal has a record of one of these kinds about the rule."""
        seen = events.events(self.project.store, kinds=kinds, since=self.window.since)
        return self.runs_named(
            {e.run_id: e.at for e in seen if e.run_id and e.facts.get("rule") == rule}
        )

    def signals(self, *types: str) -> list[Signal]:
        """Everyone's in the window, in the order they arrived."""
        return signals.find(self.project.store, types=types, since=self.window.since)[0]

    @cached_property
    def escalations(self) -> list[Escalation]:
        """Newest first."""
        sent = self.signals("escalation")
        others = {run.run_id for run in self.runs if run.escalated} - {s.run_id for s in sent}
        for theirs in windowed.signals_of(self.project.store, others).values():
            sent += [signal for signal in theirs if signal.get("escalation", "reason")][-1:]
        by_id = self.runs_of(signal.run_id for signal in sent)
        found = [_escalation(s, by_id.get(s.run_id) or Run(s.run_id, s.at)) for s in sent]
        return sorted((e for e in found if self.scope.holds(e.run)), key=lambda e: -e.at)


def _escalation(signal: Signal, run: Run) -> Escalation:
    action = signal.get("requested_action") or signal.get("escalation", "recommendation")
    return Escalation(
        run,
        signal.at,
        str(signal.get("reason") or signal.get("escalation", "reason") or ""),
        str(signal.get("severity") or "") or None,
        signal.get("blocking") is True,
        str(action) if action else None,
    )
