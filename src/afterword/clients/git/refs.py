"""A repository's branches, and which of them is the default."""

from collections.abc import Mapping
from dataclasses import dataclass

from afterword.clients.git.tree import Tree
from afterword.core.errors import AfterwordError
from afterword.core.git import git, try_git
from afterword.core.text import printable

LOCAL, REMOTE = "refs/heads/", "refs/remotes/"
_USUAL_NAMES = ("main", "master", "trunk", "develop")


@dataclass(frozen=True, slots=True)
class Branch:
    """`remote` is None for a local branch. `at` is the time of its last commit."""

    name: str
    remote: str | None
    commit: str
    at: float = 0.0
    is_checked_out: bool = False

    @property
    def label(self) -> str:
        return f"{self.remote}/{self.name}" if self.remote else self.name


@dataclass(frozen=True, slots=True)
class Refs:
    """`defaults` are the default branch and its copy on `origin`, the one to build on first."""

    branches: tuple[Branch, ...]
    defaults: tuple[Branch, ...]


def read_refs(root: str, configured: str = "") -> Refs:
    """Raises AfterwordError without git, or if the `configured` default branch does not exist."""
    fields = "%(refname) %(objectname) %(committerdate:unix) %(symref) %(HEAD)%(worktreepath)"
    branches, names, current = [], list(_USUAL_NAMES), []
    for line in git(root, "for-each-ref", f"--format={fields}", LOCAL, REMOTE).split("\n"):
        if line.count(" ") < 4:  # no refs at all, or the rest of a folder's name
            continue
        ref, commit, at, target, checkout = line.split(" ", 4)
        if ref == f"{REMOTE}origin/HEAD" and target:
            names.insert(0, target.removeprefix(f"{REMOTE}origin/"))
        elif ref.startswith(LOCAL):
            name = ref.removeprefix(LOCAL)
            branches.append(Branch(name, None, commit, float(at or 0), bool(checkout.strip())))
            current += [name] * checkout.startswith("*")
        elif not target:
            remote, _, name = ref.removeprefix(REMOTE).partition("/")
            branches.append(Branch(name, remote, commit, float(at or 0)))
    for name in [configured] if configured else [*names, *current]:
        if copies := [b for b in branches if b.name == name and b.remote in (None, "origin")]:
            if len({b.commit for b in copies}) > 1 and is_ancestor(
                root, *(b.commit for b in copies)
            ):
                copies.reverse()
            return Refs(tuple(branches), tuple(copies))
    if configured and branches:
        raise AfterwordError(
            "bad_settings", f"git.default_branch names `{printable(configured)}`, no branch here."
        )
    head = commit_of(root, "HEAD")
    return Refs(tuple(branches), (Branch("HEAD", None, head),) if head else ())


def commit_of(root: str, name: str) -> str:
    """The commit that a branch, tag or id stands for; empty if none."""
    if name.startswith("-"):  # git would take it for an option
        return ""
    return try_git(root, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}") or ""


def is_ancestor(root: str, older: str, newer: str) -> bool:
    return try_git(root, "merge-base", "--is-ancestor", older, newer) is not None


# The tree that we committed. While the commit still has it, no person has amended the branch.
_SEAL = "Afterword-Tree"
_NOBODY = {"NAME": "afterword", "EMAIL": "afterword@localhost"}


def write_branch(
    base: Tree, name: str, contents: Mapping[str, bytes], message: str, replacing: str = ""
) -> str:
    """Commit on top of `base`. Fails if the branch exists, unless its tip is `replacing`."""
    tree = base.with_files(contents)
    env = {
        f"GIT_{role}_{part}": value
        for role in ("AUTHOR", "COMMITTER")
        if try_git(base.root, "var", f"GIT_{role}_IDENT") is None
        for part, value in _NOBODY.items()
    }
    sealed = f"{message}\n{_SEAL}: {tree}\n".encode(errors="replace")
    commit = git(base.root, "commit-tree", tree, "-p", base.commit, stdin=sealed, env=env)
    git(base.root, "update-ref", "-m", "afterword: propose", LOCAL + name, commit, replacing)
    return commit


def untouched_parent(root: str, tip: str) -> str | None:
    """The commit that a branch was built on, if `tip` is just as `write_branch` left it."""
    tree, parents, message = git(root, "log", "-1", "--format=%T%n%P%n%B", tip, "--").split("\n", 2)
    return parents if f"{_SEAL}: {tree}" in message and " " not in parents else None
