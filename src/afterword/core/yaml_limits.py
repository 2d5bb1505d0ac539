"""YAML's aliases let a few lines stand for gigabytes. This measures them without expanding them."""

from typing import Any

MAX_EXPANDED = 20_000_000
_NODE = 10  # what a value counts for, besides its characters


def expands_too_far(documents: list[Any], written: int) -> bool:
    """Whether they come to over MAX_EXPANDED characters, and a hundred times the `written` ones.

    `documents` are composed nodes. One that holds itself expands without end.
    """
    most = max(MAX_EXPANDED, 100 * written)
    sizes: dict[int, int] = {}

    def size(node: Any) -> int:
        if node.id == "scalar":
            return _NODE + len(node.value)
        if id(node) not in sizes:
            sizes[id(node)] = most + 1
            parts = node.value if node.id == "sequence" else [n for p in node.value for n in p]
            sizes[id(node)] = min(most + 1, _NODE + sum(map(size, parts)))
        return sizes[id(node)]

    return sum(map(size, documents)) > most
