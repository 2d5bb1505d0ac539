"""What keeps a project from being recorded, and the repair. The hook meets these in silence."""

import contextlib
import os
import shutil

from afterword.core import journal
from afterword.core.errors import AfterwordError
from afterword.core.options.store import DATABASE_URL
from afterword.core.paths import Places, user_state
from afterword.core.settings import Settings
from afterword.core.text import count

LEAST_FREE_BYTES = 2**20


def storage_problems(places: Places) -> list[str]:
    own = (places.signals, places.state, places.journal) if places.is_set_up() else ()
    folders = dict.fromkeys(map(_nearest, (*own, user_state())))
    return [*filter(None, map(_folder, folders)), *_journal(places), *_store(places)]


def _nearest(folder: str) -> str:
    """The folder, or the one in which it would be made."""
    folder = os.path.abspath(folder)
    while not os.path.exists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


def _folder(folder: str) -> str | None:
    if not os.access(folder, os.W_OK):
        return f"{folder} cannot be written, so nothing is saved there. Make it writable."
    if shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
        return f"The disk of {folder} is full, so nothing is saved there. Free some space."
    return None


def _journal(places: Places) -> list[str]:
    problems = []
    if journal.is_full(places):
        problems.append(
            "The journal is full, so the hook records nothing. Run `afterword review`, which "
            "drops old files; a single day's limit lifts at midnight UTC."
        )
    torn = sum(record is None for path in journal.files(places) for record, _ in journal.read(path))
    if torn:
        problems.append(
            f"The journal has {count(torn, 'torn line')}, as a kill or a full disk leaves. "
            "The rest is read, and no repair is needed."
        )
    return problems


def _store(places: Places) -> list[str]:
    url, path = "", os.path.join(places.state, "store.db")
    with contextlib.suppress(AfterwordError):  # bad settings are named elsewhere
        url = Settings(places)[DATABASE_URL]
    if not (url or os.path.exists(path)):
        return []
    from afterword.store.checkup import store_problem

    return [problem] if (problem := store_problem(url or path)) else []
