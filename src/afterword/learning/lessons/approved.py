"""The lessons that a person has approved, as the working tree holds them. It needs no store."""

import os
from dataclasses import dataclass

from afterword.core.paths import find_places
from afterword.learning.lessons.inventory import checkout_lessons


@dataclass(frozen=True, slots=True)
class Approved:
    """`skill` is None for a lesson of the whole project. `files` run from the checkout's root."""

    id: str
    text: str
    skill: str | None
    triggers: tuple[str, ...]
    files: tuple[str, ...]


def approved_lessons(root: str | os.PathLike[str], skill: str | None = None) -> list[Approved]:
    """Those of the whole project, and with `skill`, that skill's too."""
    by_id: dict[str, Approved] = {}
    for path, owner, lesson in checkout_lessons(find_places(os.fspath(root))):
        if owner is None or (skill and owner.casefold() == skill.casefold()):
            first = by_id.get(lesson.id) or Approved(lesson.id, lesson.text, owner, (), ())
            triggers, files = (*first.triggers, *lesson.triggers), (*first.files, path)
            by_id[lesson.id] = Approved(first.id, first.text, first.skill, triggers, files)
    return list(by_id.values())
