"""Read a file of outputs to check: JSON Lines, or a JSON array."""

import io
import json
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from afterword.checks.attempt import KINDS, Attempt, Thresholds
from afterword.core import jsonc
from afterword.core.moment import ToolCall
from afterword.core.text import printable
from afterword.guidance.reply import Issue
from afterword.measure.rows import json_rows


@dataclass(frozen=True, slots=True)
class Row:
    id: str | int
    attempt: Attempt
    check: str


def read_rows(text: str, thresholds: Thresholds, issues: list[Issue]) -> Iterator[Row]:
    """Each good row. A bad one is added to `issues`, and the rest are read."""
    for place, number, item in _items(text):
        try:
            if isinstance(item, ValueError):
                raise item
            if not isinstance(item, dict):
                raise ValueError("it is not an object")
            item = {key.strip().lower(): value for key, value in item.items()}
            yield _row(item, number, thresholds)
        except ValueError as error:
            issues.append(Issue("bad_row", f"{place} {number} was not checked: {error}."))
            continue
        if (kind := _kind(item)) not in KINDS:
            said = f"The kind {printable(kind, 40)!r} is read as answer; the kinds are "
            if (issue := Issue("unknown_kind", f"{said}{', '.join(KINDS)}.")) not in issues[-20:]:
                issues.append(issue)


def _items(text: str) -> Iterator[tuple[str, int, Any]]:
    try:
        whole = jsonc.loads(text)
    except (ValueError, RecursionError):
        whole = None
    if isinstance(whole, list | dict):
        items = whole if isinstance(whole, list) else [whole]
        yield from (("Item", number, item) for number, item in enumerate(items, 1))
        return
    for row in json_rows(io.StringIO(text), "The input"):
        yield "Line", row.line, ValueError(f"it is {row.problem}") if row.problem else row.cells


def _row(item: dict[str, Any], number: int, thresholds: Thresholds) -> Row:
    if "output" not in item and not item.get("error"):
        raise ValueError("it has no `output`")
    check, output = _get(item, "check", str) or "", item.get("output")
    if not isinstance(output, str):
        output = "" if output is None else json.dumps(output, ensure_ascii=False)
    kind = _kind(item)
    score = _get(item, "score", int | float)
    if score is not None and not 0 <= score <= 1:
        raise ValueError("`score` must be from 0 to 1")
    earlier, log = _get(item, "earlier", list) or [], _get(item, "log", list)
    if not all(isinstance(text, str) for text in earlier):
        raise ValueError("`earlier` must be a list of text")
    attempt = Attempt(
        _get(item, "task", str) or "",
        output,
        kind if kind in KINDS else "answer",
        earlier=earlier,
        log=None if log is None else [_call(entry) for entry in log],
        score=score,
        reasoning=_get(item, "reasoning", str) or "",
        error=_get(item, "error", str) or "",
        thresholds=thresholds,
    )
    given = item.get("id")
    name = number if given is None else given if isinstance(given, str | int) else str(given)
    return Row(name, attempt, check)


def _kind(item: dict[str, Any]) -> str:
    kind = _get(item, "kind", str) or ("code" if item.get("check") else "answer")
    return unicodedata.normalize("NFKC", kind).strip().rstrip(".").lower()


def _call(entry: object) -> ToolCall:
    if not isinstance(entry, dict):
        raise ValueError("each entry of `log` must be an object")
    command, path = _get(entry, "command", str) or "", _get(entry, "path", str) or ""
    action = _get(entry, "action", str) or ("shell" if command else "edit" if path else "other")
    return ToolCall(
        _get(entry, "name", str) or action,
        action,
        command=command,
        path=path,
        content=json.dumps(entry["args"], sort_keys=True) if "args" in entry else "",
        exit_code=_get(entry, "exit_code", int),
        failed=_get(entry, "failed", bool),
        output=_get(entry, "output", str) or "",
    )


def _get(item: dict[str, Any], key: str, kind: Any) -> Any:
    value = item.get(key)
    if value is not None and not isinstance(value, kind):
        wanted = {str: "text", list: "a list", bool: "true or false"}.get(kind, "a number")
        raise ValueError(f"`{key}` must be {wanted}")
    return value
