"""List the safety copies, and bring one back."""

import os
from dataclasses import dataclass

from afterword.core import clock
from afterword.core.errors import AfterwordError
from afterword.core.gitfiles.repository import find_repository
from afterword.core.options import signs as options
from afterword.core.paths import find_places
from afterword.core.settings import Settings
from afterword.signs import copies, restoring


@dataclass(frozen=True, slots=True)
class SavedCopy:
    id: str
    sign: str
    root: str
    at: str
    expires: str
    holds: list[str]
    bytes: int


def saved_copies(*, everywhere: bool = False) -> tuple[list[SavedCopy], list[str]]:
    """This repository's copies, newest first, and a sentence for each that cannot be read."""
    copies.expire()
    here, found, problems = find_repository(os.getcwd()), [], []
    for name in copies.all_ids():
        try:
            found.append(copies.load(name))
        except AfterwordError as error:
            problems.append(error.cause)
    kept = [c for c in found if everywhere or here is None or c.common == here.common]
    return [_summary(copy) for copy in sorted(kept, key=lambda copy: -copy.at)], problems


def _summary(copy: copies.Copy) -> SavedCopy:
    names = [
        f"branch {item.name}"
        if item.kind == "branch"
        else item.name.removeprefix(copy.root + os.sep)
        for item in copy.items
        if item.kind != "folder"
    ]
    at, expires, size = clock.iso(copy.at), clock.iso(copy.expires), sum(i.size for i in copy.items)
    return SavedCopy(copy.id, copy.sign, copy.root, at, expires, list(dict.fromkeys(names)), size)


def restore(copy_id: str, folder: str | None = None) -> restoring.Restored:
    # Bad settings must not stand between anyone and their work.
    days = Settings(find_places(), forgiving=True)[options.COPY_DAYS]
    return restoring.restore(copies.load(copy_id), folder, days)
