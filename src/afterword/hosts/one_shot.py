"""How a host answers one prompt, given on standard input, with no tools and no hooks."""

from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec


@dataclass(frozen=True, slots=True)
class OneShot:
    """It starts in a new folder that holds `files`, and the answer's schema in `schema.json`.

    `leaves` are the folders, under the host's own, in which it keeps the call whatever it is told.
    `{session}` stands for a new UUID, which also names the folder that it starts in.
    """

    arguments: tuple[str, ...]
    files: dict[str, str] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    leaves: tuple[str, ...] = ()


def load_one_shot(host: str) -> OneShot | None:
    """None for a host that cannot be run without its tools."""
    module = f"afterword.hosts.{host}.one_shot"
    return import_module(module).ONE_SHOT if find_spec(module) else None
