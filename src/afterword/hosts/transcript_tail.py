"""Look into a host's transcript, which is JSON Lines and may be long or still being written."""

from __future__ import annotations

import os

from afterword.hosts.host import parsed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from afterword.hosts.host import Json

WINDOW = 4 * 2**20


def first_records(path: str, holding: str) -> Iterator[Json]:
    """The records near the start whose line holds some text, oldest first."""
    return _records(_lines(path, from_end=False), holding)


def last_records(path: str, holding: str) -> Iterator[Json]:
    """The records near the end whose line holds some text, newest first."""
    return _records(_lines(path, from_end=True)[::-1], holding)


def _lines(path: str, *, from_end: bool) -> list[bytes]:
    if not os.path.isfile(path):
        return []
    try:
        with open(path, "rb") as file:
            if from_end:
                file.seek(max(0, os.fstat(file.fileno()).st_size - WINDOW))
            return file.read(WINDOW).split(b"\n")
    except OSError:
        return []


def _records(lines: list[bytes], holding: str) -> Iterator[Json]:
    needle = holding.encode(errors="replace")
    for line in lines:
        if needle in line and (record := parsed(line.decode(errors="replace"))):
            yield record
