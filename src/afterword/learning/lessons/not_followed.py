"""Find patterns whose lesson is written already, and is not followed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

from afterword.clients.git.history import line_times
from afterword.core.errors import AfterwordError
from afterword.hosts.profile import InstructionReader
from afterword.learning.lessons.agents_in_use import reading_hosts
from afterword.learning.lessons.already_documented import Written, find_written
from afterword.learning.lessons.draft import stored_drafts
from afterword.learning.lessons.drafting import with_drafts
from afterword.learning.lessons.plan import skills_to_teach
from afterword.learning.lessons.remedy import Remedy, remedy_for
from afterword.learning.lessons.tree import WorkingTree
from afterword.learning.lessons.wording import trouble_of
from afterword.learning.patterns import observed
from afterword.learning.patterns.model import Pattern
from afterword.learning.patterns.observed import RECURRING_ERROR
from afterword.skills.files import Files
from afterword.skills.instructions import instruction_files, read_by
from afterword.skills.passages import passages
from afterword.skills.targets import Skill, find_skills, skill_file
from afterword.store.project import Project

LIKELY_REMEDIES = 5


def not_followed(project: Project, patterns: Sequence[Pattern]) -> dict[str, Written]:
    """By id, those that runs have had since the working tree began to give their lesson."""
    written = all_written(project, with_drafts(project, patterns))
    return {name: line for name, line in written.items() if line.runs_since or line.unread_by}


def all_written(project: Project, patterns: Sequence[Pattern]) -> dict[str, Written]:
    """By id, those that call for a lesson which the working tree already gives.

    Every review asks this, so the model is loaded only where a likely remedy is written.
    """
    guidance, found = _Guidance(project, WorkingTree(project.places.root)), {}
    worded = stored_drafts(project.places)
    for pattern in patterns:
        if pattern.wants_lesson and pattern.id not in worded and pattern.field != RECURRING_ERROR:
            likely = _advice(pattern, remedy_for(project, pattern, by_meaning=False))
            if any(guidance.says(pattern, advice) for advice in likely[:LIKELY_REMEDIES]):
                advice = _advice(pattern, remedy_for(project, pattern))[0]
                if written := guidance.says(pattern, advice):
                    found[pattern.id] = written
    return found


def already_written(
    project: Project, pattern: Pattern, remedy: Remedy, files: Files
) -> Written | None:
    """Never for a stored draft, whose writer has seen the instructions, or for an error."""
    if pattern.field == RECURRING_ERROR or pattern.id in stored_drafts(project.places):
        return None
    return _Guidance(project, files).says(pattern, _advice(pattern, remedy)[0])


def _advice(pattern: Pattern, remedy: Remedy) -> list[str | None]:
    """The lesson's own first. None stands for a lesson that only tells the trouble."""
    told = observed.advice(pattern)
    return [told] if told else [*remedy.worked, *remedy.untested, None]


class _Guidance:
    """Reads each file once, however many patterns there are."""

    def __init__(self, project: Project, files: Files) -> None:
        self.project, self.files = project, files
        self.passages = cache(lambda path: passages(path, files.read([path])[0]))

    @cached_property
    def readers(self) -> tuple[InstructionReader, ...]:
        return reading_hosts(self.project)

    @cached_property
    def instructions(self) -> list[str]:
        return instruction_files(self.files, self.readers)

    @cached_property
    def skills(self) -> list[Skill]:
        return find_skills(self.files)

    def says(self, pattern: Pattern, advice: str | None) -> Written | None:
        """Where the instructions say it, or else a skill, if each that would be taught does."""
        trouble = trouble_of(pattern)

        def said_in(path: str) -> Written | None:
            said = find_written(advice, trouble, self.passages(path), pattern.id)
            if said is None:
                return None
            since = line_times(self.project.places.root, path)(said.line)
            later = {item.run_id for item in pattern.evidence if item.at >= since}
            return replace(said, runs_since=len(later))

        if found := [said for path in self.instructions if (said := said_in(path))]:
            paths = {said.path for said in found}
            unaware = [r.title for r in self.readers if paths.isdisjoint(read_by(r, self.files))]
            return replace(found[0], unread_by=tuple(unaware))
        names = skills_to_teach(pattern)
        if None in names:
            return None
        try:
            in_skills = [said_in(skill_file(name, self.skills)) for name in names if name]
        except AfterwordError:
            return None  # planning the edit gives the reason
        return in_skills[0] if all(in_skills) else None
