"""Redact a whole document, and hold it to the limits of size and depth."""

import functools
import hashlib
import math
import re
import unicodedata
from typing import Any

from afterword.core.redact import is_secret_name, redact_reporting
from afterword.signals.protocol import MAX_DEPTH, MAX_SIGNAL_CHARACTERS, Unreadable

_SURROGATE = re.compile("[\ud800-\udfff]")
_SHORT = 64


class Scrubber:
    """`kinds` collects what was taken out."""

    def __init__(self) -> None:
        self.kinds: set[str] = set()
        self._size = 0

    def clean(self, value: Any, depth: int = 0, *, is_secret: bool = False) -> Any:
        """`is_secret` says that the key above names a secret, or a list of them."""
        if isinstance(value, str):
            if is_secret and value not in ("", "[secret]"):
                self.kinds.add("secret")
                value = "[secret]"
            return self.text(value)
        if depth > MAX_DEPTH:
            raise Unreadable(f"it is nested more than {MAX_DEPTH} levels deep")
        self._count(1)
        if isinstance(value, dict):
            return self._table(value, depth + 1)
        if isinstance(value, (list, tuple)):
            return [self.clean(item, depth + 1, is_secret=is_secret) for item in value]
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)
        if value is None or isinstance(value, (int, float)):
            return value
        return self.text(str(value))

    def text(self, value: str) -> str:
        self._count(len(value))
        text, kinds = _clean_short(value) if len(value) <= _SHORT else _clean(value)
        if kinds:
            self.kinds |= kinds
        return text

    def identifier(self, value: str) -> str:
        """Like `text`, but two different ids stay different."""
        if self.text(value) == value:
            return value
        return "id-" + hashlib.sha256(value.encode(errors="replace")).hexdigest()[:24]

    def _count(self, characters: int) -> None:
        self._size += characters
        if self._size > MAX_SIGNAL_CHARACTERS:
            raise Unreadable(f"it holds more than {MAX_SIGNAL_CHARACTERS:,} characters")

    def _table(self, table: dict[Any, Any], depth: int) -> dict[str, Any]:
        cleaned = {}
        for key, value in table.items():
            name, kinds, holds_secret = _clean_key(key)
            if kinds:
                self.kinds |= kinds
            while name in cleaned:
                name += "+"
            self._size += len(name)
            if type(value) is str and not holds_secret:
                value = self.text(value)
            elif type(value) is not int:
                value = self.clean(value, depth, is_secret=holds_secret)
            else:
                self._count(1)
            cleaned[name] = value
        return cleaned


def _clean(value: str) -> tuple[str, set[str]]:
    value = value.replace("\x00", "")  # PostgreSQL stores neither this nor a lone surrogate
    if not value.isascii():
        value = unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", value))
    return redact_reporting(value)


# Keys, names and enumerations repeat in every signal.
_clean_short = functools.lru_cache(4096)(_clean)


@functools.lru_cache(1024)
def _clean_key(key: object) -> tuple[str, set[str], bool]:
    name, kinds = _clean(str(key))
    return name, kinds, is_secret_name(name)
