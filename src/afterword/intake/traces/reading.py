"""From a file's records to traces. Each record's format is recognised by its content."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from afterword.core.errors import AfterwordError
from afterword.core.json_stream import Value
from afterword.core.step import Step
from afterword.core.text import encoding_of, printable
from afterword.intake.traces.conversation import is_message
from afterword.intake.traces.formats import (
    atif,
    inspect_ai,
    langfuse,
    langsmith,
    message_list,
    mini_swe_agent,
    otlp,
    swe_agent,
)
from afterword.intake.traces.json_pieces import WRAPPERS, JsonPieces
from afterword.intake.traces.spans import Span, assemble
from afterword.intake.traces.trace import Record, Trace, name_in

# A reader gives None for a record that is not of its format. The path may be empty.
Read = Callable[[Record, str], Iterable[Trace | Span] | None]
FORMATS: dict[str, Read] = {
    "ATIF": atif.read,
    "Inspect AI": inspect_ai.read,
    "SWE-agent": swe_agent.read,
    "mini-swe-agent": mini_swe_agent.read,
    "a message list": message_list.read,
    "LangSmith": langsmith.read,
    "Langfuse": langfuse.read,
    "OpenTelemetry": otlp.read,
}
UNKNOWN = "in no trace format that afterword knows"
# A trace waits this many characters for its other records. Later ones are joined in the store.
PATIENCE = 24 * 2**20
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError)
_RUN_OF_A_MESSAGE = ("run_id", "trace_id", "conversation_id", "session_id", "thread_id")
_SNIFFED_BYTES = 2**16


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that could not be read. `line` is 0 where the file has no lines."""

    line: int
    cause: str


def read_file(file: "io.BufferedReader[Any]", name: str, path: str) -> Iterator[Trace | Problem]:
    """Raises AfterwordError if the file is no text, or is a damaged archive."""
    if file.peek(4).startswith(b"PK\x03\x04") and file.seekable():
        logs = (Value(0, record) for record in inspect_ai.records_in(file, name))
        yield from read_records(logs, path)
        return
    try:
        if file.peek(2).startswith(b"\x1f\x8b"):
            file = io.BufferedReader(gzip.GzipFile(fileobj=file), _SNIFFED_BYTES)
        encoding = encoding_of(file.peek(_SNIFFED_BYTES)[:_SNIFFED_BYTES], name)[1]
        pieces = JsonPieces(codecs.getreader(encoding)(file, "replace"))  # type: ignore[arg-type]
        yield from read_records(pieces, path, lambda: pieces.read)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise AfterwordError("unreadable", f"{name} is a damaged gzip file ({error}).") from error


def read_records(
    values: Iterable[Value], path: str = "", position: Callable[[], int] = int
) -> Iterator[Trace | Problem]:
    """A bad record costs only itself. `position` says how much of the input has been read."""
    waiting, loose, is_whole = _Waiting(), dict[str, list[Record]](), True
    for line, value, problem in values:
        if problem:
            is_whole = False
            yield Problem(line, f"it is {problem}")
        elif is_message(value):
            # A message on each line. The file is one run, unless the lines name theirs.
            loose.setdefault(name_in(value, *_RUN_OF_A_MESSAGE), []).append(value)
        else:
            for item in _read(value, path, line):
                if isinstance(item, Span) or (isinstance(item, Trace) and item.may_go_on):
                    waiting.add(item, line, position())
                else:
                    yield item
            yield from waiting.finish(position() - PATIENCE)
    for name, messages in loose.items() if is_whole else ():
        record = {"messages": messages} | ({"id": name} if name else {})
        yield from (item for item in _read(record, path, 1) if not isinstance(item, Span))
    yield from waiting.finish(position() + 1)


def _read(value: Any, path: str, line: int, depth: int = 0) -> Iterator[Trace | Span | Problem]:
    if isinstance(value, list) and any(map(is_message, value[:3])):
        value = {"messages": value}
    for name, read in FORMATS.items() if isinstance(value, dict) else ():
        try:
            if (items := read(value, path)) is None:
                continue
            for item in items:
                if isinstance(item, Trace):
                    item.where = f"line {line}"
                yield item
        except _MALFORMED as error:
            yield _malformed(line, name, error)
        return
    if isinstance(value, dict):
        lists = (value.get(key) for key in (*WRAPPERS, "spans"))
        value = next((one for one in lists if isinstance(one, list)), None)
    if not isinstance(value, list) or depth > 3:
        yield Problem(line, f"it is {UNKNOWN}")
        return
    for record in value:
        yield from _read(record, path, line, depth + 1)


def _malformed(line: int, name: str, error: Exception) -> Problem:
    if isinstance(error, KeyError):
        return Problem(line, f"it looks like {name}, but has no {printable(str(error), 40)}")
    fault = str(error) if str(error).endswith("cannot be read") else "a field has the wrong type"
    return Problem(line, f"it looks like {name}, but {fault}")


class _Waiting:
    """Runs of which more may come: spans by their trace, and conversations by their steps."""

    def __init__(self) -> None:
        self._runs: dict[object, tuple[int, int, dict[str, Span] | list[Trace]]] = {}

    def add(self, item: Span | Trace, line: int, position: int) -> None:
        if isinstance(item, Span):
            spans = self._runs.setdefault(item.trace_id, (position, line, {}))[2]
            assert isinstance(spans, dict)
            if spans.setdefault(item.id, item) is not item:
                spans[item.id].update(item)
            return
        opening = tuple(map(_mark, item.steps[:2]))
        traces = self._runs.setdefault(opening, (position, line, []))[2]
        assert isinstance(traces, list)
        for place in range(len(traces))[:-21:-1]:
            if _goes_on(traces[place].steps, item.steps):
                traces[place] = item
                return
        traces.append(item)

    def finish(self, before: int) -> Iterator[Trace | Problem]:
        """Those that began before this position."""
        while self._runs and self._runs[key := next(iter(self._runs))][0] < before:
            _, line, run = self._runs.pop(key)
            if isinstance(run, list):
                yield from run
                continue
            try:
                trace = assemble(run.values())
            except _MALFORMED as error:
                yield _malformed(line, "a trace's spans", error)
            else:
                trace.where = f"line {line}"
                yield trace


def _mark(step: Step) -> str:
    return f"{step.call.name} {step.call.id}" if step.call else step.text


def _goes_on(earlier: list[Step], later: list[Step]) -> bool:
    has_more = len(later) > len(earlier)
    return has_more and all(_mark(a) == _mark(b) for a, b in zip(earlier, later, strict=False))
