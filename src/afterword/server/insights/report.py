"""Ask for a report by its name."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from afterword.core.errors import AfterwordError
from afterword.core.text import printable
from afterword.core.to_json import to_json
from afterword.server.hosting import Hosting
from afterword.server.insights import records, scores
from afterword.server.views.board import Board, Scope

MAX_DAYS, MAX_ROWS = 90, 200
REPORTS: dict[str, Callable[[Board], Iterable[dict[str, Any]]]] = {
    "overview": records.overview,
    "skill-health": scores.skill_health,
    "calibration": scores.calibration,
    "model-calibration": scores.model_calibration,
    "continuation": scores.continuation,
    "patterns": records.patterns,
    "pattern-evidence": records.pattern_evidence,
    "escalations": records.escalations,
    "recommendations": records.recommendations,
    "human-feedback": scores.human_feedback,
}


def report(
    hosting: Hosting, project: str, name: str, days: int = 7, top: int = 50, skill: str = ""
) -> dict[str, Any]:
    """`days` and `top` are clamped. A row leaves out what is not known."""
    if (name := name.lower()) not in REPORTS:
        cause = f"There is no report {printable(name, 40)!r}."
        raise AfterwordError("not_found", cause, f"The reports are {', '.join(REPORTS)}.")
    days, top = min(max(days, 1), MAX_DAYS), min(max(top, 1), MAX_ROWS)
    found = islice(REPORTS[name](hosting.board(project, f"{days}d", Scope(skill))), top)
    rows = [
        {key: value for key, value in to_json(row).items() if value is not None} for row in found
    ]
    return {"report": name, "days": days, "rows": rows}
