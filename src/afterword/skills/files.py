"""A repository's files, as the search for skills and instructions sees them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

MAX_LINKS = 20


class Files(Protocol):
    """A repository's files, such as one commit's. Paths run from the root, with `/`."""

    @property
    def paths(self) -> Collection[str]:
        """Every regular file."""

    @property
    def links(self) -> Mapping[str, str]:
        """Where each symlink points."""

    def read(self, paths: Sequence[str]) -> list[bytes]: ...


def resolve(path: str, links: Mapping[str, str]) -> str | None:
    """`path` with its symlinks followed; None if they go round, or leave the project's files."""
    done: list[str] = []
    rest, followed = path.split("/")[::-1], 0
    while rest:
        part = rest.pop()
        if part == "..":
            if not done:
                return None
            done.pop()
        elif (target := links.get("/".join([*done, part]))) is not None:
            followed += 1
            if followed > MAX_LINKS or target.startswith("/"):
                return None
            rest += target.split("/")[::-1]
        elif part.lower() == ".git":
            return None
        elif part not in ("", "."):
            done.append(part)
    return "/".join(done)
