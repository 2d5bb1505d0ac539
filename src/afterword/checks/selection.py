"""Which tests a run chose, as far as its command line shows, and whether one run covers another."""

import re
from dataclasses import dataclass

from afterword.shell.roles import Role

KINDS = ("unit", "integration", "e2e")

_FILTERS = (
    *("-k", "-run", "-t", "-g", "-e", "-R", "-Dtest", "--grep", "--filter", "--tests", "--name"),
    *("--example", "--testNamePattern", "--test-name-pattern"),
)
_PACKAGES = ("-p", "--package", "-pl")
_PATH = re.compile(r"/|\.\w{1,5}(?:$|:)")
_NAMES_NOTHING = {"", ".", "...", "*", "**"}


@dataclass(frozen=True, slots=True)
class Selection:
    """`places` are paths, each as its parts. With no place and no filter, it is every test."""

    language: str = ""
    places: tuple[tuple[str, ...], ...] = ()
    filters: tuple[str, ...] = ()
    kind: str = ""
    folder: str = ""

    @property
    def words(self) -> str:
        return " ".join([*map("/".join, self.places), *self.filters, self.kind, self.folder])

    def is_apart_from(self, other: "Selection") -> bool:
        """Whether the two surely chose different tests."""
        pairs = [(self.language, other.language), (self.kind, other.kind)]
        if any(ours and theirs and ours != theirs for ours, theirs in pairs):
            return True
        # Each may have run in another folder, so paths are compared by their last part.
        if self.places and other.places:
            return not any(a[-1] in b or b[-1] in a for a in self.places for b in other.places)
        is_nested = self.folder in other.folder or other.folder in self.folder
        return not (is_nested or self.places or other.places)

    def leaves_out_part_of(self, other: "Selection") -> bool:
        if self.filters and set(self.filters) != set(other.filters):
            return True
        if not self.places:
            return False
        return not other.places or not all(
            any(ours[-1] in theirs for ours in self.places) for theirs in other.places
        )


def select(role: Role, folder: str) -> Selection:
    """`folder` is where a `cd` in the same line went."""
    places, filters, before = list[tuple[str, ...]](), list[str](), ""
    for word in role.arguments:
        option, _, value = word.partition("=")
        if option in _FILTERS and value:
            filters.append(value)
        elif before in _FILTERS:
            filters.append(word)
        elif word.startswith("-") or value or "\0" in word:
            pass
        elif before in _PACKAGES and role.language in ("rust", "java"):
            places.append((word,))
        elif _PATH.search(word) and not re.match(
            r"--?(?:c|o|r|ignore|cov|log)\w*$|--config", before
        ):
            path, _, test = word.replace("\\", "/").partition("::")
            parts = [part for part in path.split("/") if part not in _NAMES_NOTHING]
            places.append(tuple(parts))
            filters += [test] if test else []
        elif role.language == "rust" and role.is_runner and not before.startswith("-"):
            filters.append(word)
        before = word
    return Selection(
        role.language,
        tuple(places) if all(places) else (),
        tuple(filter(None, filters)),
        next((kind for kind in KINDS if kind in role.task.lower()), ""),
        folder,
    )
