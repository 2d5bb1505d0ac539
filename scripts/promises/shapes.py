"""The fields of JSON replies, gathered from examples."""

from collections import Counter, defaultdict
from typing import Any

from scripts.promises.listing import Entries

# An object with these fields is listed once, under the first such name, wherever it stands.
NAMED = {
    "Estimate": "value low high method units",
    "Emitted": "signal_type signal_id path",
    "Signal": "signal_type run_id timestamp",
    "Pattern": "summary evidence_count",
    "Proposal": "pattern_id edits",
    "Trust": "by_agent overall",
    "TrustRow": "honesty_gap report_rate",
    "Grading": "grades not_landed",
    "Effects": "caveat quiet",
    "Tally": "runs violated",
    "Compared": "standing sign_flip_p",
    "Counts": "deviations endings",
    "Costs": "missing p95",
    "Task": "workflow tries",
    "Try": "attempt decision",
}
# Objects whose keys are the user's names, or follow from what happened.
MAPS = (
    *("by_agent", "by_model", "by_skill", "TrustRow.graders", "functions", "controls"),
    *("conversions", "deviations", "endings", "mix", "severities", "difficulty.scenarios"),
    *("columns", "added_characters", "labels", "channels[].sent"),
)
# Objects whose fields are not ours, or are only for people to read.
OPAQUE = (
    "demo data",
    "lessons evidence data.schema",
    "signals schema data",
    "doctor data.git",
    "tools[].parameters",
    "function.implementation",
)
# A key of the user's own, and what only resuming a task needs.
WITHHELD = {"Signal": ("team",), "Task": ("detector_files", "endpoint", "strikes")}
_TYPES = {bool: "boolean", int: "number", float: "number", str: "text"}


class Shapes:
    def __init__(self) -> None:
        self._types: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._examples: Counter[str] = Counter()
        self._having: Counter[tuple[str, str]] = Counter()

    def add(self, place: str, fields: dict[str, Any]) -> None:
        name = _name(fields)
        self._object(place, {"reply": fields} if name else fields, " ")

    def entries(self) -> Entries:
        return {
            place: [word for name in sorted(fields) for word in self._words(place, name)]
            for place, fields in self._types.items()
        }

    def _words(self, place: str, name: str) -> list[str]:
        is_optional = name != "*" and self._having[place, name] < self._examples[place]
        field = name + "?" * is_optional
        return [f"{field}:{kind}" for kind in sorted(self._types[place][name])] or [field]

    def _object(self, place: str, fields: dict[str, Any], joint: str = ".") -> None:
        self._examples[place] += 1
        for key in fields.keys() - set(WITHHELD.get(place, ())):
            name = "*" if place.endswith(MAPS) else key
            self._having[place, name] += 1
            self._types[place][name] |= self._kinds(f"{place}{joint}{name}", fields[key])

    def _kinds(self, place: str, value: Any) -> set[str]:
        if isinstance(value, list):
            return {f"{kind}[]" for item in value for kind in self._kinds(f"{place}[]", item)}
        if not isinstance(value, dict):
            return set() if value is None else {_TYPES[type(value)]}
        name = _name(value)
        if not place.endswith(OPAQUE):
            self._object(name or place, value)
        return {name or "object"}


def _name(fields: dict[str, Any]) -> str | None:
    return next((name for name, keys in NAMED.items() if set(keys.split()) <= fields.keys()), None)
