"""The main job: from what runs left behind to what needs attention, and what should change."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from afterword.core.to_json import to_json
from afterword.intake.collect import take_in
from afterword.intake.importing import Imported
from afterword.intake.sharing.push import push
from afterword.intake.source import Intake
from afterword.intake.transcripts.history import History
from afterword.learning.briefing import write_briefing
from afterword.learning.drafts import list_lessons
from afterword.learning.find_patterns import PatternFinder, PatternReport
from afterword.learning.lessons.already_documented import Written
from afterword.learning.lessons.draft import Draft
from afterword.learning.lessons.not_followed import not_followed
from afterword.learning.lessons.proposal import Proposal
from afterword.learning.lessons.propose import propose_due
from afterword.learning.lessons.sync import sync_forge
from afterword.learning.outcomes.grade import grade
from afterword.learning.outcomes.grading import Grading
from afterword.learning.patterns.model import Pattern
from afterword.learning.patterns.repeats import Repeats, count_repeats
from afterword.learning.patterns.versions import SkillVersion, skill_versions
from afterword.learning.rule_effects.effects import Effects, rule_effects
from afterword.learning.shared_skills.shared import SHARING_SECONDS, Shared, Sharing, review_sources
from afterword.learning.trust.query import TrustReport, trust_in
from afterword.signals.signal import Signal
from afterword.store import signals
from afterword.store.project import Project
from afterword.store.window import Window

MOST_LISTED = 50


@dataclass(frozen=True, slots=True)
class Review:
    """`escalations` are the newest of `escalated` in the window, blocking ones first.

    `briefing` counts the items that the next run will start with.
    """

    at: float
    imported: Imported
    grading: Grading
    trust: TrustReport
    survey: PatternReport
    escalations: list[Signal]
    escalated: int
    proposals: list[Proposal]
    briefing: int
    most: int | None
    effects: Effects
    written: dict[str, Written] = field(default_factory=dict)
    history: History | None = None
    versions: Sequence[SkillVersion] = ()
    shared: Sequence[Shared] = ()
    drafts: Sequence[Draft] = ()
    repeats: Repeats | None = None

    @property
    def open_patterns(self) -> list[Pattern]:
        return [pattern for pattern in self.survey.patterns if pattern.is_open]

    @property
    def teachable(self) -> list[Pattern]:
        return [p for p in self.survey.patterns if p.wants_lesson and p.id not in self.written]

    @property
    def open_elsewhere(self) -> list[Pattern]:
        return [p for shared in self.shared for p in shared.patterns if p.is_open]

    @property
    def own_versions(self) -> list[SkillVersion]:
        """Of the skills that no source pools; none until some run has told its skill's version."""
        pooled = {one.skill for shared in self.shared for one in shared.versions}
        own = [one for one in self.versions if one.skill not in pooled]
        return own if any(one.version for one in own) else []

    def in_state(self, *states: str) -> list[Pattern]:
        return [pattern for pattern in self.survey.patterns if pattern.state in states]

    def as_json(self) -> dict[str, Any]:
        patterns = self.survey.patterns
        return {
            "window": self.survey.window.label,
            "drafts": self.drafts[: self.most],
            "repeats": self.repeats,
            "escalations": self.escalations,
            "patterns": [
                replace(p, evidence=p.evidence[: self.most]) for p in patterns[: self.most]
            ],
            "patterns_in_all": len(patterns),
            "grouped_by": self.survey.method,
            "health": self.survey.health[: self.most],
            "versions": self.versions[: self.most],
            "shared_skills": self.shared,
            "trust": self.trust,
            "rules": self.effects,
            "outcomes": to_json(replace(self.grading, grades=self.grading.grades[: self.most])),
            "proposals": self.proposals,
            "written_but_not_followed": self.written,
            "imported": self.imported,
            "history": self.history,
            "briefing": self.briefing,
            "notices": self.survey.notices,
        }


def review(
    project: Project,
    paths: Sequence[str] = (),
    *,
    window: str | None = None,
    propose: bool = False,
    bounded: bool = True,
    offline: bool = False,
    history: bool = False,
    writer: Callable[[Project], None] | None = None,
) -> Review:
    """Store, outcomes, patterns, proposals, trust, and the briefing for the next run.

    A trial and a merge happen between two reviews; a survey shows what came of them.
    """
    imported, past = _take_in(project, paths, history, offline)
    grading = grade(project)
    if writer:
        writer(project)
    sharing = review_sources(project, window, propose=propose, offline=offline)
    survey, proposals = _find_and_propose(project, sharing, window, propose, offline)
    trust = trust_in(project, survey.window, bounded=bounded, loaded=survey.runs)
    briefing = write_briefing(project, sharing.added_to(survey), trust.records)
    imported.issues += sharing.issues + ([] if offline else push(project, SHARING_SECONDS).issues)

    most = MOST_LISTED if bounded else None
    escalations, escalated = _escalations(project, survey.window, most)
    return Review(
        at=time.time(),
        imported=imported,
        history=past,
        grading=grading,
        survey=survey,
        proposals=proposals + sharing.proposals,
        trust=trust,
        briefing=briefing,
        escalations=escalations,
        escalated=escalated,
        effects=rule_effects(project),
        versions=skill_versions(survey.runs),
        shared=sharing.sources,
        written=not_followed(project, survey.patterns[:most]),
        drafts=[lesson for lesson in list_lessons(project, survey) if lesson.state == "draft"],
        repeats=count_repeats(survey.counted) if survey.counted.failures else None,
        most=most,
    )


def _take_in(
    project: Project, paths: Sequence[str], history: bool, offline: bool
) -> tuple[Imported, History | None]:
    intake = take_in(project, Intake(paths, history, None if offline else SHARING_SECONDS))
    if not offline:
        intake.imported.issues += sync_forge(project)
    return intake.imported, intake.history


def _find_and_propose(
    project: Project, sharing: Sharing, window: str | None, propose: bool, offline: bool
) -> tuple[PatternReport, list[Proposal]]:
    """The survey shows each pattern as the proposals left it."""
    surveyor = PatternFinder(project, window)
    survey = sharing.own_part(surveyor.survey())
    found = [*survey.patterns, *survey.alerts]
    proposals = propose_due(project, found, offline=offline) if propose else []
    return sharing.own_part(surveyor.survey()) if proposals else survey, proposals


def _escalations(project: Project, window: Window, most: int | None) -> tuple[list[Signal], int]:
    newest, in_all = signals.find(
        project.store, types=["escalation"], since=window.since, limit=most
    )
    return sorted(newest, key=lambda signal: (not signal.get("blocking"), -signal.at)), in_all
