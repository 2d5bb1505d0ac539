"""Read and change the lessons of any file that holds them: Markdown, or `lessons.toml`."""

from afterword.core.errors import AfterwordError
from afterword.learning.lessons import editor, lessons_file
from afterword.learning.lessons.lesson import Lesson
from afterword.learning.lessons.lessons_file import is_lessons_file
from afterword.skills.targets import is_skill_file


def lessons_in(path: str, data: bytes, *, refuse_newer: bool = False) -> list[Lesson]:
    """A damaged file is reported when a lesson is to go into it, and stops no review.

    `refuse_newer` is for a caller that would take the lessons of a newer format for removed.
    """
    try:
        return (lessons_file if is_lessons_file(path) else editor).read_lessons(data)  # type: ignore[no-any-return]
    except AfterwordError as error:
        if refuse_newer and error.code == "newer_format":
            raise AfterwordError(error.code, f"{path}: {error.cause}", error.remedy) from None
        return []


def with_lesson(path: str, data: bytes, lesson: Lesson) -> bytes:
    if is_lessons_file(path):
        return lessons_file.add_lesson(data, lesson)
    return editor.add_lesson(data, lesson, is_skill=is_skill_file(path))


def without_lesson(path: str, data: bytes, lesson_id: str) -> bytes:
    if is_lessons_file(path):
        return lessons_file.remove_lesson(data, lesson_id)
    return editor.remove_lesson(data, lesson_id)
