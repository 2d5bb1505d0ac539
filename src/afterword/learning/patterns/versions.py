"""Use and health by skill and version. A version is the hash of the SKILL.md that a run loaded."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from afterword.core.clock import iso
from afterword.core.estimate import Estimate
from afterword.learning.patterns.health import skill_health
from afterword.learning.patterns.model import Severity
from afterword.stats.interval import mean_of
from afterword.store.run import Run
from afterword.store.window import ALL_TIME


@dataclass(frozen=True, slots=True)
class SkillVersion:
    """`runs` counts those that left no report too, and so does `quality`."""

    skill: str
    version: str | None
    runs: int
    reported: int
    first_seen: float
    last_seen: float
    confidence: Estimate
    quality: Estimate
    escalated: Estimate
    severity: Severity | None = None
    reasons: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return values | {"first_seen": iso(self.first_seen), "last_seen": iso(self.last_seen)}


def skill_versions(runs: Iterable[Run]) -> list[SkillVersion]:
    """By skill, and within one the version that appeared last comes first."""
    groups: dict[tuple[str, str | None], list[Run]] = defaultdict(list)
    for run in runs:
        if run.skill:
            groups[run.skill, run.skill_hash].append(run)
    found = [_version(skill, version, own) for (skill, version), own in groups.items()]
    return sorted(found, key=lambda one: (one.skill, one.version is None, -one.first_seen))


def _version(skill: str, version: str | None, runs: list[Run]) -> SkillVersion:
    times = [run.at for run in runs]
    use = (skill, version, len(runs), sum(run.reported for run in runs), min(times), max(times))
    for health in skill_health(runs, ALL_TIME, max(times)):
        scores = health.confidence, health.quality, health.escalated
        return SkillVersion(*use, *scores, health.severity, health.reasons)
    unknown = Estimate.not_estimable("no run reported")
    quality = mean_of([run.quality for run in runs if run.quality], 1, 5, "no run was graded")
    return SkillVersion(*use, unknown, quality, unknown)
