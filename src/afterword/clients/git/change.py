"""Commits and their changes, as fingerprints of lines: never the lines themselves."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

# A tool writes these, and their thousands of lines would drown the work beside them.
_LOCK_FILES = (".lock", ".lockb", "-lock.json", "-lock.yaml", "npm-shrinkwrap.json", "go.sum")


@dataclass(frozen=True, slots=True)
class Commit:
    """`at` is when it was committed; `authored_at` survives a rebase or an amend."""

    id: str
    parents: tuple[str, ...]
    at: float
    authored_at: float
    author: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.lstrip().partition("\n")[0]


class Hunk(NamedTuple):
    """After the old file's first `start` lines, `removed` gives way to `added`.

    A blank line has an empty fingerprint.
    """

    start: int
    removed: Sequence[str]
    added: Sequence[str]


class FileChange(NamedTuple):
    """`hunks` is None for a change too large to follow."""

    old_path: str
    path: str
    hunks: Sequence[Hunk] | None


@dataclass(frozen=True)
class Delta:
    """A net change. A line that only moved, or changed only in white space, is not in it."""

    added: Counter[str]
    removed: Counter[str]
    paths: frozenset[str]

    @classmethod
    def of(cls, changes: Iterable[FileChange]) -> "Delta":
        added: Counter[str] = Counter()
        removed: Counter[str] = Counter()
        paths = set()
        for change in changes:
            paths.add(change.path)
            for hunk in change.hunks or () if is_followed(change.path) else ():
                added.update(hunk.added)
                removed.update(hunk.removed)
        del added[""], removed[""]
        return cls(added - removed, removed - added, frozenset(paths))

    @cached_property
    def size(self) -> int:
        """Lines changed; a line that replaces another counts once."""
        return max(self.added.total(), self.removed.total())

    @cached_property
    def content(self) -> tuple[str, str]:
        """Equal for the same change, on whatever base it was made. Reversed, it is the undoing."""
        return _digest(self.added), _digest(self.removed)


def is_followed(path: str) -> bool:
    return not path.endswith(_LOCK_FILES)


def _digest(lines: Counter[str]) -> str:
    return hashlib.sha256("".join(sorted(lines.elements())).encode()).hexdigest()[:24]
