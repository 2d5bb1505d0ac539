"""Tell whether a session whose folder is gone worked in a worktree of this repository."""

import os
import re
from functools import cached_property

from afterword.core.git import try_git
from afterword.core.paths import Places
from afterword.hosts.transcript import Head

_COMMON_BRANCHES = frozenset({"HEAD", "main", "master", "trunk", "develop", "dev"})


class DeletedWorktrees:
    """Git forgets a worktree when it is removed, so what the host noted of it has to decide."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._name = os.path.basename(places.main).lower()

    def root_of(self, head: Head) -> str:
        """The folder that the session worked in, if it was ours; or else nothing."""
        is_gone = os.path.isabs(head.cwd) and "\0" not in head.cwd and not os.path.exists(head.cwd)
        return head.cwd if is_gone and self._places.is_git and self._was_ours(head) else ""

    def _was_ours(self, head: Head) -> bool:
        if head.remote and self._remotes:
            return _address(head.remote) in self._remotes
        path = head.cwd.lower().replace("\\", "/")
        if not re.search(rf"/{re.escape(self._name)}(?![^/._-])", path):
            return False
        if re.fullmatch(r"[0-9a-f]{7,64}", head.commit):
            return try_git(self._places.main, "cat-file", "-t", head.commit) is not None
        own = re.escape(self._name)
        in_worktrees = rf"/{own}[/._-]+worktrees?/|/[^/]*worktrees?/(?:[^/]+/)?{own}(?:/|$)"
        return bool(re.search(in_worktrees, path)) or head.branch in self._branches

    @cached_property
    def _remotes(self) -> set[str]:
        listed = try_git(self._places.main, "config", "--get-regexp", r"^remote\..*\.url$") or ""
        return {_address(line.partition(" ")[2]) for line in listed.splitlines()}

    @cached_property
    def _branches(self) -> set[str]:
        """Those that exist here or on a remote, and those that were merged and deleted."""
        main = self._places.main
        names = set((try_git(main, "for-each-ref", "--format=%(refname:lstrip=2)") or "").split())
        names |= {name.partition("/")[2] for name in names}
        logged = try_git(main, "reflog", "-n", "5000", "--format=%gs") or ""
        names |= set(re.findall(r"^merge (\S+):", logged, re.M))
        return names - _COMMON_BRANCHES - {""}


def _address(url: str) -> str:
    """The same for a repository's SSH and HTTPS addresses."""
    bare = re.sub(r"^(?:\w+://)?(?:[^@/]*@)?", "", url.strip().lower())
    return bare.replace(":", "/").rstrip("/").removesuffix(".git")
