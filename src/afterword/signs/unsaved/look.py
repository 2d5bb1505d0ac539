"""A checkout's unsaved work at one time, and what went from it between two such times."""

from __future__ import annotations

import stat

from afterword.signs.unsaved.snapshot import gone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from afterword.signs.unsaved.snapshot import Versions
    from afterword.signs.unsaved.store import Store, Stored


class Look:
    """All that it holds is plain data, which a call's two events share.

    `versions` are the files, `staged` and `stashes` what only git holds, and `folders` the modes of
    those that the call may remove. `merging` are the commits being merged, and around a call that
    runs git `branches` gives their tips. `is_whole` says that git listed all, and
    `is_cut` that some files were not even seen. `gap` is why some work has no copy (slow, size,
    time or access), and `left_out` names it.
    """

    def __init__(self, root: str, common: str = "", head: str = "") -> None:
        self.root = root
        self.common = common
        self.head = head
        self.is_whole = False
        self.is_cut = False
        self.versions: Versions = {}
        self.staged: dict[str, tuple[int, str]] = {}
        self.stashes: list[str] = []
        self.branches: dict[str, str] = {}
        self.merging: list[str] = []
        self.folders: dict[str, int] = {}
        self.gap = ""
        self.left_out: list[str] = []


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
        return [n for n in self.staged if n not in versions or versions[n][1] != staged[n][1]]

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
        ("link" if stat.S_ISLNK(mode) else "file", name, stat.S_IMODE(mode), stamp[2], blob)
        for name in names
        for stamp, blob, mode, _, _ in [versions[name]]
        if blob
    ]
