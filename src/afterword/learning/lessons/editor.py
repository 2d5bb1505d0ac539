"""Add, read and remove the lessons of a SKILL.md or of agent instructions, changing no other byte.

Lessons stand in the body, because most clients strip a skill's front matter.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from afterword.core.errors import AfterwordError, newer_format
from afterword.learning.lessons.lesson import Lesson
from afterword.skills import front_matter
from afterword.skills.document import Document, line_end

FORMAT = 1
START = f"<!-- afterword:lessons:start format={FORMAT} -->"
END = "<!-- afterword:lessons:end -->"
_HEADING = ("## Lessons from earlier runs", "")
_OUR_LINES = (
    *_HEADING,
    # Stored sections have this line under the heading.
    "These come from earlier runs. Check one that is marked unproven before you rely on it.",
)
_START = re.compile(r"<!-- afterword:lessons:start(?: format=(\d{1,6}))? -->")


@dataclass(frozen=True, slots=True)
class Cap:
    """The most that one file's lessons may hold: an agent reads all of it on every run."""

    lessons: int
    characters: int

    def holds(self, lessons: Sequence[Lesson]) -> bool:
        return len(lessons) <= self.lessons and _size(lessons) <= self.characters


def read_lessons(data: bytes) -> list[Lesson]:
    document = Document.read(data)
    return list(_lessons(document, _section(document)).values())


def add_lesson(data: bytes, lesson: Lesson, *, is_skill: bool, cap: Cap | None = None) -> bytes:
    """The file with the lesson in it, in place of any that has the same id."""
    document = Document.read(data)
    section = _section(document)
    present = _lessons(document, section)
    if cap is not None:
        _check_room([*(o for o in present.values() if o.id != lesson.id), lesson], cap)
    lines, newline = list(document.lines), document.newline
    line = document.storable(lesson.line)
    if (same := next((n for n in present if present[n].id == lesson.id), None)) is not None:
        lines[same] = line + line_end(lines[same])
    elif section is not None:
        lines.insert(max(present, default=section.stop - 1) + 1, line + newline)
    else:
        block = newline.join([START, *_HEADING, line, END])
        if not lines:
            lines = [block + newline]
        elif end := line_end(lines[-1]):
            lines.append(end + block + newline)
        elif (spot := _inner_place(document)) < len(lines):
            lines.insert(spot, block + newline * 2)
        else:
            lines.append(newline * 2 + block)
    if is_skill:
        lines[: document.body_start] = front_matter.with_id(document, lesson.id)
    return document.write(lines)


def remove_lesson(data: bytes, pattern_id: str) -> bytes:
    """The file without the lesson. The section goes with its last lesson, unless a person wrote
    in it."""
    document = Document.read(data)
    section = _section(document)
    gone = {n for n, lesson in _lessons(document, section).items() if lesson.id == pattern_id}
    lines = list(document.lines)
    if section and gone and all(n in gone or lines[n].strip() in _OUR_LINES for n in section):
        first = section.start - 1
        gone.update(range(first, section.stop + 1))
        if section.stop + 1 < len(lines) and not lines[section.stop + 1].strip():
            gone.add(section.stop + 1)
        elif first and not lines[first - 1].strip():
            gone.add(first := first - 1)
        if first and not line_end(lines[section.stop]):
            lines[first - 1] = lines[first - 1].rstrip("\r\n")
    body = [lines[n] for n in range(document.body_start, len(lines)) if n not in gone]
    head = front_matter.without_id(document, pattern_id)
    if head:
        head[-1] = lines[document.body_start - 1]
    return document.write(head + body)


def _inner_place(document: Document) -> int:
    """For a file with no final line end, whose last line would change if anything followed it:
    before its last section, or else before its body."""
    headings = [number for number in document.prose() if document.lines[number].startswith("## ")]
    return headings[-1] if headings else document.body_start


def _section(document: Document) -> range | None:
    """The lines between the two markers."""
    starts, ends = [], []
    for number in document.prose():
        line = document.lines[number].strip()
        if line == END:
            ends.append(number)
        elif match := _START.fullmatch(line):
            starts.append(number)
            if int(match[1] or 1) > FORMAT:
                raise newer_format("Its lessons are in a newer format.")
    if not starts and not ends:
        return None
    if len(starts) != 1 or len(ends) != 1 or ends[0] < starts[0]:
        where = ", ".join(str(number + 1) for number in sorted(starts + ends)[:10])
        raise AfterwordError(
            "unpaired_markers",
            f"Its lesson markers do not pair up (line {where}).",
            f"Leave one `{START}` and, below it, one `{END}`.",
        )
    return range(starts[0] + 1, ends[0])


def _lessons(document: Document, section: range | None) -> dict[int, Lesson]:
    found = {number: Lesson.from_line(document.lines[number]) for number in section or ()}
    return {number: lesson for number, lesson in found.items() if lesson}


def _size(lessons: Sequence[Lesson]) -> int:
    return sum(len(lesson.text) for lesson in lessons)


def _check_room(lessons: list[Lesson], cap: Cap) -> None:
    if not cap.holds(lessons):
        size = _size(lessons)
        raise AfterwordError(
            "lessons_full",
            f"With this one its lessons would number {len(lessons)} and take {size:,} characters; "
            f"the cap is {cap.lessons} and {cap.characters:,}.",
            "Remove a lesson, or raise lessons.max_count or lessons.max_characters.",
        )
