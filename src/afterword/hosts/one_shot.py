"""How a host answers one prompt, given on standard input, with no tools and no hooks."""

from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec


@dataclass(frozen=True, slots=True)
class OneShot:
    """It starts in a new folder that holds `files`, and the answer's schema in `schema.json`.

    A host may keep the call whatever it is told. `records` are then the globs, from its own folder,
    of the files that name where a session began; the folder of one that names ours is deleted.
    """

    arguments: tuple[str, ...]
    files: dict[str, str] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    records: tuple[str, ...] = ()


def load_one_shot(host: str) -> OneShot | None:
    """None for a host that cannot be run without its tools."""
    module = f"afterword.hosts.{host}.one_shot"
    return import_module(module).ONE_SHOT if find_spec(module) else None
