"""What went from a checkout between two looks at it."""

from __future__ import annotations

import stat

from afterword.signs.unsaved.snapshot import BLOB, SIZE, gone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from afterword.signs.unsaved.snapshot import Look, Versions
    from afterword.signs.unsaved.store import Store, Stored


class Change:
    """The names of the `files`, `staged` versions and `branches` that went, and the `stashes`' ids.

    `written` are paths that recent calls wrote, where work may have been put aside.
    """

    __slots__ = ("after", "before", "branches", "files", "staged", "stashes", "store", "written")

    def __init__(self, before: Look, after: Look, store: Store, written: list[str]) -> None:
        self.before = before
        self.after = after
        self.store = store
        self.written = written
        self.files = gone(before.root, before.versions, after.versions)
        self.staged = [
            name
            for name, version in before.staged.items()
            if after.is_whole and after.staged.get(name) != version
        ]
        self.stashes = [stash for stash in before.stashes if stash not in after.stashes]
        self.branches = [name for name in before.branches if name not in after.branches]

    @property
    def is_put_away(self) -> bool:
        """Whether the call made a commit or a stash, or moved to another commit."""
        before, after = self.before, self.after
        return after.head not in ("", before.head) or not set(after.stashes) <= set(before.stashes)

    def only_staged(self) -> list[str]:
        """The staged versions that went, and that differed from their files."""
        versions, staged = self.before.versions, self.before.staged
        return [n for n in self.staged if n not in versions or versions[n][BLOB] != staged[n][1]]

    def stored(self) -> list[Stored]:
        staged = self.before.staged
        return [
            *stored(self.before.versions, self.files),
            *[("staged", name, staged[name][0], 0, staged[name][1]) for name in self.only_staged()],
            *[("stash", "", 0, 0, stash) for stash in self.stashes],
        ]


def stored(versions: Versions, names: list[str]) -> list[Stored]:
    """Those of these files that have a copy."""
    return [
        ("link" if stat.S_ISLNK(mode) else "file", name, stat.S_IMODE(mode), stamp[SIZE], blob)
        for name in names
        for stamp, blob, mode, _, _ in [versions[name]]
        if blob
    ]
