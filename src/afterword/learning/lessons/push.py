"""Put a proposal's branch on the forge, and nothing else: no one's work is sent or overwritten."""

from afterword.clients.forges.branches import fetch, forge_git, remote_tips
from afterword.clients.forges.forge import Forge
from afterword.clients.git.refs import (
    LOCAL,
    REMOTE,
    commit_of,
    is_ancestor,
    read_refs,
    untouched_parent,
    write_branch,
)
from afterword.clients.git.tree import Tree, changed_files, read_blobs
from afterword.core.errors import AfterwordError
from afterword.core.git import git, try_git
from afterword.learning.lessons.proposal import Proposal


def push_branch(forge: Forge, root: str, proposal: Proposal) -> tuple[str, bool]:
    """The branch's commit on the forge, and whether this call put it there."""
    branch, base = proposal.branch or "", proposal.base or ""
    tips = remote_tips(forge, root, branch, base)
    if base not in tips:
        raise AfterwordError("no_base", f"The forge has no branch {base}.", "Push it first.")
    theirs, ours = tips.get(branch, ""), commit_of(root, LOCAL + branch)
    if ours and ours == theirs:
        return ours, False
    if missing := [commit for commit in tips.values() if not commit_of(root, commit)]:
        fetch(forge, root, *missing)
    ours = ours or theirs or commit_of(root, f"{REMOTE}origin/{branch}")
    if not ours:
        raise AfterwordError("no_branch", f"There is no branch {branch}.")
    if theirs and (is_ancestor(root, ours, theirs) or not _succeeds(root, ours, theirs, proposal)):
        return theirs, False
    ours = _without_unpushed_work(root, ours, tips[base], branch, base)
    ref, url = LOCAL + branch, forge.repository.git_url
    alone = ("--no-follow-tags", "--recurse-submodules=no")
    lease = f"--force-with-lease={ref}:{theirs}"
    try:
        forge_git(forge, root, "push", "-q", *alone, lease, url, f"{ours}:{ref}")
    except AfterwordError:
        if (now := remote_tips(forge, root, branch).get(branch, "")) == theirs:
            raise
        return now, False  # another machine came first
    return ours, True


def holds(root: str, commit: str, proposal: Proposal) -> bool:
    """Whether the commit has the proposal's files just as it describes them."""
    if not commit_of(root, commit):
        return False
    tree, after = Tree(root, commit), {edit.path: edit.after for edit in proposal.edits}
    return after.keys() <= set(tree.paths) and tree.read([*after]) == [*after.values()]


def _message(root: str, commit: str) -> str:
    return git(root, "log", "-1", "--format=%B", commit, "--")


def _succeeds(root: str, ours: str, theirs: str, proposal: Proposal) -> bool:
    """Whether ours adds to theirs, or is the same untouched lesson built on a later base."""
    if is_ancestor(root, theirs, ours):
        return True
    old, new = untouched_parent(root, theirs), untouched_parent(root, ours)
    is_same = proposal.lesson is not None and proposal.lesson.text in _message(root, theirs)
    return bool(is_same and old and new and old != new and is_ancestor(root, old, new))


def _without_unpushed_work(root: str, tip: str, their_base: str, branch: str, base: str) -> str:
    """A branch made on a local base that is ahead would publish that base's commits with it."""
    fork = try_git(root, "merge-base", tip, LOCAL + base)
    if not fork or is_ancestor(root, fork, their_base):
        return tip
    blobs = changed_files(root, fork, tip)
    is_in_use = any(b.name == branch and b.is_checked_out for b in read_refs(root).branches)
    differing = git(root, "diff-tree", "-r", "--name-only", their_base, fork, "--", *blobs)
    if differing or is_in_use or untouched_parent(root, tip) != fork:
        cause = f"{branch} builds on commits of {base} that the forge lacks."
        raise AfterwordError("unpushed", cause, f"Push {base} first.")
    contents = dict(zip(blobs, read_blobs(root, [*blobs.values()]), strict=True))
    unsealed = _message(root, tip).rstrip().rpartition("\n")[0]
    return write_branch(Tree(root, their_base), branch, contents, unsealed, replacing=tip)
