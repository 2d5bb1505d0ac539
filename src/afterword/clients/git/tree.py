"""The files of one commit, read and changed in git's object store alone."""

import os
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial

from afterword.core.errors import AfterwordError
from afterword.core.git import git, git_bytes

_FILE, _LINK = "100644", "120000"


class Tree:
    """Neither the checkout nor its index is read or written."""

    def __init__(self, root: str, commit: str) -> None:
        self.root = root
        self.commit = commit
        self._files: dict[str, tuple[str, str]] = {}
        self._links: dict[str, str] = {}
        for path, about in tree_entries(root, commit).items():
            mode, kind, blob = about.split()
            if mode == _LINK:
                self._links[path] = blob
            elif kind == "blob":
                self._files[path] = mode, blob

    @property
    def paths(self) -> Collection[str]:
        return self._files.keys()

    @cached_property
    def links(self) -> Mapping[str, str]:
        targets = read_blobs(self.root, list(self._links.values()))
        return dict(zip(self._links, map(os.fsdecode, targets), strict=True))

    def read(self, paths: Sequence[str]) -> list[bytes]:
        return read_blobs(self.root, [self._files[path][1] for path in paths])

    def with_files(self, contents: Mapping[str, bytes]) -> str:
        """The id of a tree like this one but for these files, which keep their modes."""
        entries = b""
        for path, data in contents.items():
            blob = git(self.root, "hash-object", "-w", "--no-filters", "--stdin", stdin=data)
            entries += os.fsencode(f"{self._files.get(path, (_FILE,))[0]} {blob}\t{path}\0")
        with scratch_index(self.root) as staged:
            staged("read-tree", self.commit)
            staged("update-index", "-z", "--index-info", stdin=entries)
            return staged("write-tree")


def tree_entries(root: str, commit: str) -> dict[str, str]:
    """Git's entry for each path: its mode, kind and object."""
    listed = git(root, "ls-tree", "-r", "-z", "--full-tree", commit).split("\0")[:-1]
    return {path: about for about, _, path in (line.partition("\t") for line in listed)}


@contextmanager
def scratch_index(root: str) -> Iterator[Callable[..., str]]:
    """`git` on an empty index of its own, so that the user's is not touched."""
    # A split index would leave a file in the repository.
    whole = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
    with tempfile.TemporaryDirectory(prefix="afterword-") as folder:
        yield partial(git, root, *whole, env={"GIT_INDEX_FILE": os.path.join(folder, "index")})


def read_blobs(root: str, blobs: Sequence[str]) -> list[bytes]:
    if not blobs:
        return []
    output = git_bytes(root, "cat-file", "--batch", stdin="\n".join(blobs).encode() + b"\n")
    contents, offset = [], 0
    for blob in blobs:
        start = output.index(b"\n", offset) + 1
        size = output[offset:start].split()[-1]
        if not size.isdigit():
            raise AfterwordError("git_failed", f"This clone lacks the object {blob}.")
        contents.append(output[start : start + int(size)])
        offset = start + int(size) + 1
    return contents


def changed_files(root: str, base: str, tip: str) -> dict[str, str]:
    """The blob of each file that `tip` added or changed since it left `base`."""
    try:
        fork = git(root, "merge-base", base, tip)
    except AfterwordError:  # a shallow clone may not reach back that far
        fork = base
    fields = git(root, "diff-tree", "-r", "-z", "--diff-filter=AM", fork, tip).split("\0")
    return {path: about.split()[3] for about, path in zip(fields[::2], fields[1::2], strict=False)}
