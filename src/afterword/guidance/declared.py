"""What other programs' guides say of their rules, so that `afterword rules` can list them."""

import contextlib
import json
from collections.abc import Iterable
from pathlib import Path

from afterword.core.files import replace_file
from afterword.core.paths import Places
from afterword.guidance.rule import Rule

KIND = "tool"
_FIELDS = ("id", "tier", "evidence", "violation")


def save(places: Places, guide: str, rules: Iterable[Rule]) -> None:
    rows = [{"summary": r.summary, **{name: getattr(r, name) for name in _FIELDS}} for r in rules]
    path, data = Path(places.state, "guides", f"{guide}.json"), json.dumps(rows).encode()
    with contextlib.suppress(OSError):
        if not path.exists() or path.read_bytes() != data:
            replace_file(path, data, durable=False)


def load(places: Places) -> list[Rule]:
    """The rules describe themselves and never fire. A file that cannot be read is passed over:
    its guide writes it again when a rule next speaks."""
    rules = []
    for path in sorted(Path(places.state, "guides").glob("*.json")):
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            rules += [_described(row) for row in json.loads(path.read_bytes())]
    return rules


def _described(row: dict[str, str]) -> Rule:
    def silent(state: object) -> None:
        return None

    silent.__doc__ = str(row["summary"])
    id, tier, evidence, violation = (str(row[name]) for name in _FIELDS)
    return Rule(silent, kind=KIND, id=id, tier=tier, evidence=evidence, violation=violation)
