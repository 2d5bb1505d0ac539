"""The one signal reader: JSON, an array, JSON Lines, or `json` fences in Markdown."""

import functools
import itertools
import json
import os
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from afterword.core import jsonc
from afterword.core.parse_errors import json_fault
from afterword.core.text import unix_lines
from afterword.signals.dialects import known_name
from afterword.signals.normalise import normalise
from afterword.signals.protocol import MAX_DEPTH, Unreadable
from afterword.signals.signal import Signal
from afterword.signals.times import time_in_name

_LINE = re.compile(r"^.*$", re.MULTILINE)
_FENCE = re.compile(r"[ \t>]{0,12}(`{3,}+|~{3,}+)[ \t]*+([^\s`]*+)([^`]*+)")
_FENCE_LANGUAGES = ("json", "jsonc", "jsonl", "json5", "")
_NEXT_VALUE = re.compile(r"[^\s,]")
_MEANT_AS_SIGNAL = re.compile(r'"(?:signal_type|self_assessment|quality_rating)"')
_SIGNAL_KEYS = frozenset({"signal_type", "self_assessment", "quality_rating", "confidence"})


@dataclass(frozen=True, slots=True)
class Refusal:
    """Something that is not a signal: in which file, where in it, and why."""

    source: str
    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.source}{', ' + self.place if self.place else ''}: {self.cause}."


@dataclass(frozen=True, slots=True)
class Reading:
    signals: list[Signal]
    refusals: list[Refusal]


def read_text(text: str, name: str = "input") -> Reading:
    items = list(read_each(text, name))
    return Reading(
        [item for item in items if isinstance(item, Signal)],
        [item for item in items if isinstance(item, Refusal)],
    )


def read_each(
    text: str, name: str, undated: Callable[[], float] = time.time
) -> Iterator[Signal | Refusal]:
    """Every signal in `text`, in order. A bad item costs only itself."""

    @functools.cache
    def fallback_time() -> float:
        return time_in_name(os.path.basename(name)) or undated()

    for place, value in documents(text):
        try:
            if isinstance(value, Unreadable):
                raise value
            yield normalise(value, fallback_time)
        except Unreadable as error:
            yield Refusal(name, place, str(error))


def documents(text: str) -> Iterator[tuple[str, Any]]:
    """The place and parsed value of each would-be signal; bad JSON is an Unreadable value."""
    text = unix_lines(text).replace("\ufeff", "").rstrip(" \t\n\x00\x1a")
    start = text.lstrip()[:2]
    is_json = start[:1] in ("{", "[") or start in ("//", "/*")
    has_fence = ("```" in text or "~~~" in text) and any(map(_FENCE.fullmatch, _lines(text)))
    if has_fence:
        yield from _fenced(text)
    elif is_json or _is_json_lines(text):
        yield from _json(text, 1)


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in _LINE.finditer(text))


def _is_json_lines(text: str) -> bool:
    head = [line.strip() for line in itertools.islice(filter(str.strip, _lines(text)), 20)]
    return (
        len(head) > 1
        and not head[0].startswith("[")
        and "{" not in head
        and any(line.startswith("{") and line.endswith(("}", "},")) for line in head)
    )


def _json(text: str, first_line: int) -> Iterator[tuple[str, Any]]:
    try:
        yield from _items(json.loads(text), "" if first_line == 1 else f"line {first_line}")
        return
    except (ValueError, RecursionError):
        pass
    if not _is_json_lines(text):
        yield from _sequence(text, first_line)
        return
    for number, line in enumerate(_lines(text), first_line):
        try:
            yield from _items(json.loads(line), f"line {number}")
        except (ValueError, RecursionError):
            yield from _sequence(line, number)


def _sequence(text: str, first_line: int) -> Iterator[tuple[str, Any]]:
    """Values one after another, as hand-edited or concatenated files have them."""
    text = jsonc.strip(text)
    decode = json.JSONDecoder(strict=False).raw_decode
    position, counted, line = 0, 0, first_line
    part, start = "", 0
    while found := _NEXT_VALUE.search(text, position):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        # A new object in the first column bounds the damage that a bad one can do.
        if found[0] != "[" and counted >= start + len(part):  # cut once, for all the values in it
            end = text.find("\n{", counted)
            part, start = text[counted : end if end >= 0 else None], counted
        chunk, offset = (text, 0) if found[0] == "[" else (part, start)
        try:
            value, length = decode(chunk, counted - offset)
        except json.JSONDecodeError as error:
            ends_early = error.pos >= len(chunk.rstrip()) or error.msg.startswith("Unterminated")
            cause = f"it is not valid JSON ({json_fault(error)})"
            below = chunk.count("\n", counted - offset, error.pos)
            yield f"line {line + below}", Unreadable("the JSON ends early" if ends_early else cause)
            length = len(chunk)
        except (ValueError, RecursionError):
            cause = f"the JSON has a huge number, or is nested more than {MAX_DEPTH} levels deep"
            yield f"line {line}", Unreadable(cause)
            length = len(chunk)
        else:
            yield from _items(value, f"line {line}")
        position = offset + length


def _items(value: Any, place: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and "signal_type" not in value:
        # A batch, or the output of `signals list --json`.
        wrapped = value.get("data") if "ok" in value else value.get("signals")
        value = wrapped if isinstance(wrapped, list) and not _claims_to_be_one(value) else value
    if not isinstance(value, list):
        yield place, value
        return
    for index, item in enumerate(value):
        yield f"{place + ', ' if place else ''}item {index + 1} (index {index})", item


def _claims_to_be_one(value: Any) -> bool:
    return isinstance(value, dict) and not _SIGNAL_KEYS.isdisjoint(map(known_name, value))


def _fenced(text: str) -> Iterator[tuple[str, Any]]:
    for first_line, body in _fences(text):
        is_meant = bool(_MEANT_AS_SIGNAL.search(body))
        for place, value in _json(body, first_line):
            if _claims_to_be_one(value) or (is_meant and isinstance(value, Unreadable)):
                yield place, value


def _fences(text: str) -> Iterator[tuple[int, str]]:
    """The first line and body of each fence that may hold JSON. An unclosed one runs to the end."""
    opener, language, first_line = "", "", 0
    body: list[str] = []
    for number, line in enumerate(_lines(text), 1):
        fence = _FENCE.fullmatch(line)
        if not opener:
            if fence:
                opener, language, first_line, body = fence[1], fence[2].lower(), number + 1, []
        elif fence and fence[1].startswith(opener) and not (fence[2] or fence[3].strip()):
            opener = ""
            if language in _FENCE_LANGUAGES:
                yield first_line, "\n".join(body)
        else:
            body.append(line.lstrip("> ") if line.startswith(">") else line)
    if opener and language in _FENCE_LANGUAGES:
        yield first_line, "\n".join(body)
