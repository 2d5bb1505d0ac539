"""Decide which files get a lesson, and work out their edits."""

from collections import Counter
from collections.abc import Mapping, Sequence

from afterword.core.errors import AfterwordError
from afterword.core.text import printable
from afterword.hosts.profile import InstructionReader
from afterword.learning.lessons.editor import Cap, add_lesson, read_lessons, remove_lesson
from afterword.learning.lessons.lesson import Lesson
from afterword.learning.lessons.proposal import Edit
from afterword.learning.patterns.model import Pattern
from afterword.learning.patterns.verdict import Verdict
from afterword.learning.patterns.verification import Verification
from afterword.skills.files import Files
from afterword.skills.instructions import cut_short
from afterword.skills.targets import Skill, target_files

Verifications = Mapping[str, Verification]


def support(lesson: Lesson, verified: Verifications) -> tuple[int, ...]:
    """A sort key, the weakest first. A trial outweighs the field, and both outweigh any words."""
    field, trial = verified.get(lesson.id), Verdict.of(lesson.text, lesson.trial)
    return (
        not (field and field.retire),
        bool(trial and trial.verdict == "helped"),
        bool(field and field.standing == "resolved"),
        not (field and field.is_reopened),
        lesson.is_a_persons,
        lesson.runs,
    )


def over_budget(lessons: Sequence[Lesson], cap: Cap, verified: Verifications) -> list[Lesson]:
    """The weakest, which must go for the rest to fit. Of equals, the later in the file goes."""
    kept = sorted(lessons, key=lambda lesson: support(lesson, verified), reverse=True)
    dropped = []
    while kept and not cap.holds(kept):
        dropped.append(kept.pop())
    return dropped


def make_room(data: bytes, lesson: Lesson, cap: Cap, verified: Verifications) -> bytes:
    """The file without the weaker lessons whose room `lesson` takes, if it earns any."""
    others = [other for other in read_lessons(data) if other.id != lesson.id]
    dropped = over_budget([*others, lesson], cap, verified)
    for weaker in () if lesson in dropped else dropped:
        data = remove_lesson(data, weaker.id)
    return data


MAX_FILES = 5


def skills_to_teach(pattern: Pattern) -> list[str | None]:
    """Those that met the threshold alone; for a trouble spread thinly, all that had it."""
    runs = Counter(skill for skill, _ in {(e.skill, e.run_id) for e in pattern.evidence})
    skills = list(pattern.skills) or [None]
    return ([skill for skill in skills if runs[skill] >= pattern.threshold] or skills)[:MAX_FILES]


def plan_edits(
    pattern: Pattern,
    lesson: Lesson,
    files: Files,
    skills: Sequence[Skill],
    cap: Cap,
    readers: Sequence[InstructionReader] = (),
    *,
    verified: Verifications | None = None,
) -> tuple[tuple[Edit, ...], tuple[str, ...]]:
    """The edits, and a sentence for each file that cannot take the lesson.

    `readers` are the agents that a lesson with no skill has to reach.
    With `verified`, the lesson may take the room of those with less support.
    """
    edits: dict[str, Edit] = {}
    problems = []
    for name in skills_to_teach(pattern):
        paths, unplaced = target_files(name, files, skills, readers)
        problems += unplaced
        for path in paths:
            try:
                before = files.read([path])[0] if path in files.paths else None
                data = before or b""
                data = data if verified is None else make_room(data, lesson, cap, verified)
                after = add_lesson(data, lesson, is_skill=name is not None, cap=cap)
                edits[path] = Edit(path, before, after)
                problems += cut_short(path, after, readers)
            except AfterwordError as error:
                problems.append(f"{printable(path)} was not edited. {error}")
    return tuple(edits.values()), tuple(problems)
