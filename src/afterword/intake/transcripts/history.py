"""The account of one reading of the transcripts."""

from collections import Counter
from dataclasses import dataclass, field

from afterword.guidance.reply import Issue


@dataclass(slots=True)
class History:
    """What one reading did. `files` and `bytes` count only what was new.

    `unknown` records are of a type that is not known, `damaged` lines are not JSON objects or are
    too long, and an `unfinished` line ends a file that is still being written.
    """

    transcripts: Counter[str] = field(default_factory=Counter)
    files: int = 0
    bytes: int = 0
    records: int = 0
    unknown: int = 0
    damaged: int = 0
    unfinished: int = 0
    observations: Counter[str] = field(default_factory=Counter)
    issues: list[Issue] = field(default_factory=list)
