"""Read JSON of any size, with little of it in memory: JSON Lines, documents, or one huge array.

A large array comes an item at a time. So does one under a key of `CONTAINERS`: each item is wrapped
in the members that came before it, and so looks like a small file of the same format.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from afterword.core.json_stream import CUT_OFF, Value
from afterword.core.parse_errors import json_fault

WRAPPERS = ("data", "runs", "traces", "results", "records", "trajectories", "simulations")
CONTAINERS = (
    *(*WRAPPERS, "samples", "spans", "batches", "resourceSpans", "scopeSpans"),
    *("instrumentationLibrarySpans", "resourceLogs", "scopeLogs", "logRecords"),
)
CHUNK = 2**21  # characters
LARGE = 2**22
MAX_VALUE = 2**27

_NEXT = re.compile(r"[^\s,\ufeff\x00\x1a]")
_decode = json.JSONDecoder(strict=False).raw_decode


class _Fault(Exception):
    def __init__(self, line: int, problem: str) -> None:
        self.value = Value(line, None, problem)


class _Large(_Fault):
    pass


class JsonPieces:
    """`read` counts the characters taken from the file so far."""

    def __init__(self, file: IO[str]) -> None:
        self.read = 0
        self._file, self._text, self._at, self._has_ended = file, "", 0, False
        self._line, self._counted = 1, 0

    def __iter__(self) -> Iterator[Value]:
        """After a fault it goes on at the next line that begins a value."""
        while opening := self._next():
            try:
                yield from self._value(opening, is_outermost=True)
            except _Fault as fault:
                yield fault.value
                self._skip_to(r"\n(?=[{\[])")

    def _value(self, opening: str, *, is_outermost: bool = False) -> Iterator[Value]:
        try:
            whole = Value(self._line_here(), self._whole(LARGE if opening in "[{" else MAX_VALUE))
        except _Fault as fault:
            if opening == "[" and (is_outermost or isinstance(fault, _Large)):
                yield from self._items()
            elif opening == "{" and isinstance(fault, _Large):
                yield from self._members()
            else:
                raise
        else:
            yield whole

    def _items(self) -> Iterator[Value]:
        self._at += 1
        while (opening := self._next()) != "]":
            before = self._text[max(0, self._at - 40) : self._at]
            try:
                yield from self._value(opening or "?")
            except _Fault as fault:
                _, newline, indent = before.rpartition("\n")
                if not newline or indent.strip() or fault.value.problem == CUT_OFF:
                    raise
                yield fault.value
                if not self._skip_to(rf"\n{indent}(?=[{{\[])"):
                    return
        self._at += 1

    def _members(self) -> Iterator[Value]:
        line, members, was_split = self._line_here(), dict[str, Any](), False
        self._at += 1
        while self._next() != "}":
            key = self._whole(LARGE)
            if not isinstance(key, str) or self._next() != ":":
                raise _Fault(self._line_here(), "not valid JSON (a key or its colon is missing)")
            self._at += 1
            if self._next() == "[" and key in CONTAINERS:
                was_split = True
                for item in self._items():
                    yield item._replace(value=members | {key: [item.value]})
            else:
                members[key] = self._whole(MAX_VALUE)
        self._at += 1
        if not was_split:
            yield Value(line, members)

    def _whole(self, most: int) -> Any:
        while True:
            try:
                value, self._at = _decode(self._text, self._at)
                return value
            except json.JSONDecodeError as error:
                left = len(self._text) - self._at
                if len(self._text) - error.pos > 9 and not error.msg.startswith("Unterminated"):
                    line = self._line_here() + self._text.count("\n", self._at, error.pos - 1)
                    raise _Fault(line, f"not valid JSON ({json_fault(error)})") from None
                if self._has_ended:
                    is_cut = error.msg.startswith("Unterminated") or not any(
                        mark in self._text[error.pos :] for mark in "}]\n"
                    )
                    problem = CUT_OFF if is_cut else f"not valid JSON ({json_fault(error)})"
                    raise _Fault(self._line_here(), problem) from None
            except (ValueError, RecursionError):
                problem = "not valid JSON (it has a huge number, or is nested too deeply)"
                raise _Fault(self._line_here(), problem) from None
            if left >= most:
                raise _Large(self._line_here(), f"a value of over {most:,} characters")
            self._fill(max(CHUNK, left))

    def _next(self) -> str:
        """Go to the next character that matters. It is empty at the end."""
        while True:
            if len(self._text) - self._at < CHUNK // 4 and not self._has_ended:
                self._fill(CHUNK)
            if match := _NEXT.search(self._text, self._at):
                self._at = match.start()
                return match[0]
            self._at = len(self._text)
            if self._has_ended:
                return ""

    def _skip_to(self, pattern: str) -> bool:
        while not (match := re.compile(pattern).search(self._text, self._at)):
            if self._has_ended:
                self._at = len(self._text)
                return False
            self._at = max(self._at, len(self._text) - 50)
            self._fill(CHUNK)
        self._at = match.end()
        return True

    def _fill(self, size: int) -> None:
        self._line_here()
        more = self._file.read(size)
        self._text, self._at, self._counted = self._text[self._at :] + more, 0, 0
        self.read += len(more)
        self._has_ended = len(more) < size

    def _line_here(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line
