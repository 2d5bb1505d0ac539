"""The loop for skills that are kept elsewhere: run on each source's pool, and proposed there."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from afterword.clients.forges.branches import SECONDS
from afterword.clients.git.refs import LOCAL
from afterword.core.errors import AfterwordError
from afterword.guidance.reply import Issue
from afterword.intake.sharing.pull import pull
from afterword.intake.sharing.push import push
from afterword.intake.transports.git import unattended_git
from afterword.learning.find_patterns import PatternFinder, PatternReport
from afterword.learning.lessons.proposal import Proposal
from afterword.learning.lessons.propose import propose_due
from afterword.learning.lessons.publish import Published
from afterword.learning.lessons.sync import sync_forge
from afterword.learning.patterns.model import LessonRecord, Pattern
from afterword.learning.patterns.versions import SkillVersion, skill_versions
from afterword.learning.shared_skills.clone import source_project
from afterword.skills.installed import Installed, installed_skills
from afterword.skills.source import Source, is_own, pooled_sources
from afterword.store import runs
from afterword.store.project import Project

SHARING_SECONDS = 15.0


@dataclass(frozen=True, slots=True)
class Shared:
    """What one source's pool says of the `skills` that are installed here."""

    source: Source
    skills: Sequence[Installed]
    patterns: Sequence[Pattern]
    lessons: Sequence[LessonRecord]
    versions: Sequence[SkillVersion]
    proposals: Sequence[Proposal]

    def as_json(self) -> dict[str, Any]:
        names = ("source", "skills", "patterns", "versions", "proposals")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, slots=True)
class Sharing:
    sources: list[Shared] = field(default_factory=list)
    issues: list[Issue] = field(default_factory=list)

    @property
    def proposals(self) -> list[Proposal]:
        return [proposal for shared in self.sources for proposal in shared.proposals]

    def own_part(self, survey: PatternReport) -> PatternReport:
        """Without the patterns that are the sources' to act on."""
        pooled = [skill for shared in self.sources for skill in shared.skills]

        def own(patterns: Sequence[Pattern]) -> tuple[Pattern, ...]:
            return tuple(
                pattern
                for pattern in patterns
                if not (pattern.skills and all(_is_among(s, pooled) for s in pattern.skills))
            )

        return replace(survey, patterns=own(survey.patterns), alerts=own(survey.alerts))

    def added_to(self, survey: PatternReport) -> PatternReport:
        """For the briefing, so that a lesson reaches a run before its copy is updated."""
        patterns = [pattern for shared in self.sources for pattern in shared.patterns]
        lessons = [lesson for shared in self.sources for lesson in shared.lessons]
        ids = {lesson.id for lesson in lessons}
        traces = (*(trace for trace in survey.traces if trace.id not in ids), *lessons)
        return replace(survey, patterns=(*survey.patterns, *patterns), traces=traces)


def review_sources(
    project: Project,
    window: str | None = None,
    *,
    propose: bool = False,
    offline: bool = False,
) -> Sharing:
    """A source that cannot be reached stops no other, and what was fetched before still counts."""
    done = Sharing()
    for source in pooled_sources(project):
        for is_offline in () if is_own(project, source) else dict.fromkeys((offline, True)):
            try:
                with source_project(project, source, offline=is_offline) as clone:
                    if not is_offline:
                        done.issues.extend(_exchange(project, clone))
                    acts = propose and not is_offline
                    done.sources.append(_review(project, source, clone, window, acts))
                break
            except (AfterwordError, OSError) as error:
                if is_offline == offline:
                    done.issues.append(Issue("not_read", f"Not read from {source.shown}: {error}"))
    return done


def _exchange(project: Project, clone: Project) -> list[Issue]:
    """This project's runs count only once they are in the pool, as every other's do."""
    sent = push(project, SHARING_SECONDS)
    return [*sent.issues, *pull(clone, SHARING_SECONDS).issues, *sync_forge(clone)]


def _review(
    project: Project, source: Source, clone: Project, window: str | None, propose: bool
) -> Shared:
    skills = [skill for skill in installed_skills(project) if skill.source == source]

    def ours(patterns: Sequence[Pattern]) -> list[Pattern]:
        return [p for p in patterns if any(_is_among(name, skills) for name in p.skills)]

    surveyor = PatternFinder(clone, window)
    survey, proposals = surveyor.survey(), []
    if propose and (due := ours([*survey.patterns, *survey.alerts])):
        proposals = [_pushed(clone, source, p) for p in propose_due(clone, due)]
        survey = surveyor.survey()
    recent = runs.runs(clone.store, survey.window.since)
    return Shared(
        source,
        skills,
        ours(survey.patterns),
        [trace for trace in survey.traces if trace.merged and _is_among(trace.skill, skills)],
        skill_versions(run for run in recent if _is_among(run.skill, skills)),
        proposals,
    )


def _pushed(clone: Project, source: Source, proposal: Proposal) -> Proposal:
    """With no forge to open a pull request on, the branch still has to reach the source."""
    if isinstance(proposal, Published) or proposal.status != "created":
        return proposal
    ref = f"{LOCAL}{proposal.branch}"
    try:
        unattended_git(clone.places.root, SECONDS, "push", "-q", "--no-verify", source.url, ref)
        said = f"The branch is on {source.shown}. With forge.url there, it gets a pull request."
    except AfterwordError as error:
        said = f"The branch did not reach {source.shown}. {error}"
    return replace(proposal, warnings=(*proposal.warnings, said))


def _is_among(name: str | None, skills: Sequence[Installed]) -> bool:
    return any(skill.answers_to(name) for skill in skills)
