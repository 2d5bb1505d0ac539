"""Delete the notes and safety copies whose time is up."""

import os
import shutil
import time

from afterword.core.clock import DAY
from afterword.core.options import signs as options
from afterword.core.settings import Settings
from afterword.signs import copies, routine_copies
from afterword.signs.memory import KEEP_DAYS, memory_folder

# Routine copies have room for this many copies of the largest size.
_ROUTINE_SHARE = 5


def make_room(settings: Settings) -> None:
    """Routine copies get only the room that those which a sign named have left."""
    left = copies.MAX_TOTAL_BYTES - copies.expire()
    share = int(_ROUTINE_SHARE * settings[options.COPY_MEGABYTES] * 2**20)
    routine_copies.trim(min(left, share), settings[options.COPY_DAYS])


def sweep(settings: Settings) -> None:
    make_room(settings)
    oldest = time.time() - KEEP_DAYS * DAY
    for folder in (os.path.join(memory_folder(), "shared"), memory_folder()):
        for entry in list(os.scandir(folder)):
            if entry.name != "shared" and entry.stat().st_mtime < oldest:
                shutil.rmtree(entry.path) if entry.is_dir() else os.unlink(entry.path)
