"""Keep the project's private folder bounded. Nothing here may fail the command that it serves."""

import contextlib
import glob
import os
import time
from collections.abc import Mapping

from afterword.core.clock import DAY
from afterword.store import signals
from afterword.store.project import Project

KEPT_DAYS = 90
KEPT_BYTES = 128 * 2**20
_DRAFTS = ".afterword-*.tmp"


def tidy(project: Project, collected: Mapping[str, int]) -> None:
    """`collected` has the size at which each journal file was read into the store, oldest first."""
    now, total, places = time.time(), sum(collected.values()), project.places
    for path, size in collected.items():
        with contextlib.suppress(OSError):
            status = os.stat(path)
            age = now - status.st_mtime
            # A hook may be writing to a file of the last day.
            is_settled = abs(age) > DAY and status.st_size == size
            is_due = age > KEPT_DAYS * DAY or total > KEPT_BYTES
            if is_settled and is_due and os.access(places.journal, os.W_OK):
                _drop(project, path)
                total -= size
    for folder, pattern in (
        (places.signals, _DRAFTS),
        (places.state, _DRAFTS),
        (os.path.join(places.state, "cache"), _DRAFTS),
        (os.path.join(places.state, "emitting"), "*"),
    ):
        for path in glob.glob(os.path.join(glob.escape(folder), pattern)):
            with contextlib.suppress(OSError):
                if now - os.path.getmtime(path) > DAY:  # so its writer was killed
                    os.unlink(path)


def _drop(project: Project, path: str) -> None:
    # A clock that goes back may use this name again, and that file must be read from its start.
    with project.store.write() as connection:
        signals.remember(project.store, connection, {signals.key(path): "0"})
    os.unlink(path)
