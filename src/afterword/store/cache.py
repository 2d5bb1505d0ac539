"""The JSON files in `.afterword/cache/`. Any may be deleted, so a damaged one reads as none."""

import json
import os
from collections.abc import Callable
from typing import Any, TypeVar

from afterword.core.errors import AfterwordError
from afterword.core.files import replace_file
from afterword.core.paths import Places

T = TypeVar("T")
_DAMAGED = (OSError, ValueError, TypeError, KeyError, AttributeError, AfterwordError)


def read_cache(places: Places, name: str, parse: Callable[[Any], T]) -> T | None:
    """`name` ends with its format's number, so that no version reads another's file."""
    try:
        with open(_path(places, name), "rb") as file:
            return parse(json.load(file))
    except _DAMAGED:
        return None


def write_cache(places: Places, name: str, value: object, *, is_needed: bool = False) -> None:
    """A read-only folder or a full disk costs only time, unless this command reads it back."""
    try:
        places.make_state()
        data = json.dumps(value, separators=(",", ":")).encode()
        replace_file(_path(places, name), data, durable=False)
    except OSError:
        if is_needed:
            raise


def _path(places: Places, name: str) -> str:
    return os.path.join(places.state, "cache", f"{name}.json")
