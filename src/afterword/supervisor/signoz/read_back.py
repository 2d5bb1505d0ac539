"""The four read-backs, answered from the spans that reached SigNoz."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

from afterword.clients.otlp import names
from afterword.core.text import printable
from afterword.supervisor.ports import Answer, Healing, Health, ReadBack
from afterword.supervisor.signoz.client import NeverSeen, SigNoz, Unreachable, equals

T = TypeVar("T")
FAILED = "has_error = true"


class SigNozReadBack(ReadBack):
    def __init__(self, client: SigNoz, service: str) -> None:
        self._client = client
        # The application may export GenAI spans of its own under the same service name.
        self._ours = [equals(names.SERVICE, service), f"{names.RUN_ID} EXISTS"]

    def step_health(self, step: str, window: float) -> Answer[Health]:
        return _answer(lambda: self._health(names.INVOKE_AGENT, names.AGENT, step, window))

    def model_health(self, model: str, window: float) -> Answer[Health]:
        return _answer(lambda: self._health(names.CHAT, names.REQUEST_MODEL, model, window))

    def healing_success(self, window: float) -> Answer[Healing]:
        def ask() -> Healing | None:
            # A retry that was cancelled has no result, and is no failure of healing.
            where = [*self._ours, equals("name", names.HEAL), f"{names.HEALED} EXISTS"]
            row = self._totals(where, ["count()", f"countIf({names.HEALED} = true)"], window)
            return Healing(int(row[0]), int(row[1])) if row else None

        return _answer(ask)

    def recent_errors(self, step: str, window: float, limit: int) -> Answer[Sequence[str]]:
        """The errors' types alone: their messages are content, which spans do not carry."""

        def ask() -> Sequence[str] | None:
            where = [*self._ours, equals(names.STEP, printable(step))]
            row = self._totals(where, ["count()", f"countIf({FAILED})"], window)
            if not row:
                return None
            if not row[1]:
                return []
            kinds = self._client.latest([*where, FAILED], names.ERROR_TYPE, window, limit)
            return [printable(kind) or "error" for kind in kinds]

        return _answer(ask)

    def _health(self, operation: str, key: str, name: str, window: float) -> Health | None:
        where = [*self._ours, equals(names.OPERATION, operation), equals(key, printable(name))]
        wanted = ["count()", f"countIf({FAILED})", "avg(duration_nano)", "p95(duration_nano)"]
        row = self._totals(where, wanted, window)
        if not row:
            return None
        return Health(int(row[0]), int(row[1]), row[2] / 1e9, row[3] / 1e9)

    def _totals(self, where: list[str], wanted: list[str], window: float) -> list[float] | None:
        """None unless the first total, a count, shows that some span matched."""
        row = self._client.totals(where, wanted, window)
        return row if row and row[0] > 0 and all(map(math.isfinite, row)) else None


def _answer(ask: Callable[[], T | None]) -> Answer[T]:
    try:
        value = ask()
    except NeverSeen:
        return Answer()
    except Unreachable as error:
        return Answer("unreachable", reason=str(error))
    return Answer() if value is None else Answer("ok", value)
