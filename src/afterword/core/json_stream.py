"""The one reader of JSON streams: JSON Lines, a document, or values one after another.

Comments and trailing commas are allowed. A bad value costs only itself. JSON Lines are read a line
at a time, so they may be large.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from afterword.core import jsonc
from afterword.core.parse_errors import json_fault

_HEAD_LINES = 20
_NEXT_VALUE = re.compile(r"[^\s,]")
_NEXT_ITEM = re.compile(r"[^\s,\[\]]")
CUT_OFF = "cut off: the JSON ends early"


class Value(NamedTuple):
    """`line` is where it starts, or where the `problem` is that kept it from being read."""

    line: int
    value: Any
    problem: str = ""


def read_values(
    lines: Iterable[str], first_line: int = 1, *, split_arrays: bool = False
) -> Iterator[Value]:
    """`lines` keep their ends. With `split_arrays`, an outer array gives its items instead."""
    lines, head = iter(lines), []
    for line in lines:
        head.append(line)
        if len(head) >= _HEAD_LINES and line.strip():
            break
    if not is_json_lines(head):
        yield from _sequence("".join(chain(head, lines)), first_line, split_arrays)
        return
    for number, line in enumerate(chain(head, lines), first_line):
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            yield from _sequence(line.rstrip("\n"), number, split_arrays)
            continue
        for item in value if split_arrays and value and isinstance(value, list) else [value]:
            yield Value(number, item)


def is_json_lines(lines: Iterable[str]) -> bool:
    """Whether the first lines hold whole objects, and open no value that goes on."""
    head = [line.rstrip() for line in islice(filter(str.strip, lines), _HEAD_LINES)]
    bare = [line.lstrip() for line in head]
    if len(head) < 2 or bare[0].startswith("[") or "{" in bare:
        return False
    is_open = bare[0].startswith("{") and not bare[0].endswith(("}", "},"))
    if is_open and head[1][0] in ' \t"':
        return False
    return any(line.startswith("{") and line.endswith(("}", "},")) for line in bare)


def _sequence(text: str, first_line: int, split_arrays: bool) -> Iterator[Value]:
    if not split_arrays:
        try:  # a clean document needs no search for comments
            whole = json.loads(text)
        except (ValueError, RecursionError):
            pass
        else:
            yield Value(first_line + text.count("\n", 0, len(text) - len(text.lstrip())), whole)
            return
    text = jsonc.strip(text)
    decode = json.JSONDecoder(strict=False).raw_decode
    position, counted, line = 0, 0, first_line
    part, start = "", 0
    while match := (_NEXT_ITEM if split_arrays else _NEXT_VALUE).search(text, position):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        # A new object in the first column bounds the damage that a bad one can do.
        if match[0] != "[" and counted >= start + len(part):  # cut once, for all the values in it
            end = text.find("\n{", counted)
            part, start = text[counted : end if end >= 0 else None], counted
        chunk, offset = (text, 0) if match[0] == "[" else (part, start)
        try:
            value, length = decode(chunk, counted - offset)
        except json.JSONDecodeError as error:
            ends_early = error.pos >= len(chunk.rstrip()) or error.msg.startswith("Unterminated")
            problem = CUT_OFF if ends_early else f"not valid JSON ({json_fault(error)})"
            at = min(error.pos, len(chunk.rstrip()))
            yield Value(line + chunk.count("\n", counted - offset, at), None, problem)
            length = len(chunk)
        except (ValueError, RecursionError):
            yield Value(
                line, None, "not valid JSON (it has a huge number, or is nested too deeply)"
            )
            length = len(chunk)
        else:
            yield Value(line, value)
        position = offset + length
    if split_arrays and text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
        yield Value(line, None, "cut off: its array never closes")
