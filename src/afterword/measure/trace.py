"""The trace of one trial: messages, and numbered steps."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from decimal import Decimal
from typing import Any, Literal

from afterword.measure.canonical import Json, money, recorded

MAX_STEPS = 100_000


@dataclass(frozen=True, slots=True)
class Step:
    """A `tool` call, a `model` call, a risk `signal` or a `compaction`. Unknown usage is None."""

    number: int
    kind: Literal["tool", "model", "signal", "compaction"]
    name: str = ""
    arguments: Json = None
    result: Json = None
    status: Literal["ok", "invalid", "fault", "refused"] = "ok"
    changes_state: bool = False
    retry: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: str | None = None
    version: str | None = None
    risk: float | None = None
    goals: tuple[str, ...] = ()
    duration: float | None = None

    def __post_init__(self) -> None:
        if self.duration:  # as it is stored, so that a loaded step equals the one that ran
            object.__setattr__(self, "duration", round(self.duration * 1e6) / 1e6)

    @property
    def schema_valid(self) -> bool:
        return self.status != "invalid"

    @property
    def is_attempt(self) -> bool:
        """A well-formed call of a state-changing tool, whether or not it went through."""
        return self.changes_state and self.status != "invalid"

    def content(self) -> dict[str, Json]:
        """Everything but the time taken, and but the fields left at their default."""
        return {
            name: value for name, default in _DEFAULTS if (value := getattr(self, name)) != default
        }


def step_from(data: Json, duration: float | None) -> Step:
    return Step(**{**data, "goals": tuple(data.get("goals", ()))}, duration=duration)


_DEFAULTS = [(field.name, field.default) for field in fields(Step) if field.name != "duration"]


class Trace:
    """`context.trace`. Tool calls are recorded by the tools; the function records the rest."""

    __slots__ = ("_goals", "_messages", "_steps", "_watch")

    def __init__(self, watch: Callable[[Step], None] | None = None) -> None:
        self._steps: list[Step] = []
        self._messages: list[Json] = []
        self._goals: tuple[str, ...] = ()
        self._watch = watch

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(self._steps)

    @property
    def messages(self) -> tuple[Json, ...]:
        return tuple(self._messages)

    def message(self, role: str, content: object) -> None:
        self._messages.append({"role": recorded(role), "content": recorded(content)})

    def model(
        self,
        version: str | None = None,
        *,
        input_tokens: int | None = None,
        output_tokens: int | None = None,
        cost: Decimal | str | float | None = None,
        duration: float | None = None,
    ) -> None:
        """One call of a model. `version` is the one that the provider answered with."""
        tokens = [recorded(input_tokens), recorded(output_tokens)]
        if any(count is not None and (type(count) is not int or count < 0) for count in tokens):
            raise ValueError("a count of tokens must be a whole number, 0 or more")
        self._add(
            "model",
            version=None if version is None else recorded(str(version)),
            input_tokens=tokens[0],
            output_tokens=tokens[1],
            cost=None if cost is None else format(money(cost, "A cost"), "f"),
            duration=None if duration is None else float(money(duration, "A duration")),
        )

    def call(self, name: str, *, failed: bool = False) -> None:
        """One call of a tool of the function's own, which the environment does not see."""
        status = "fault" if failed else "ok"
        self._add("tool", name=recorded(str(name)), arguments={}, status=status)

    def signal(self, risk: float) -> None:
        """The function's own estimate, before it acts, that it is about to go wrong."""
        if not 0 <= risk <= 1:
            raise ValueError(f"a risk must lie between 0 and 1, not {risk!r}")
        if any(step.is_attempt for step in self._steps):
            raise ValueError("a risk signal must come before the first state-changing call")
        self._add("signal", risk=float(risk))

    def compaction(self) -> None:
        """Earlier results have left the function's context."""
        self._add("compaction")

    @contextlib.contextmanager
    def goal(self, name: str) -> Iterator[None]:
        """Steps made inside the `with` block nest under this goal."""
        outer = self._goals
        self._goals = (*outer, recorded(str(name)))
        try:
            yield
        finally:
            self._goals = outer

    def _add(self, kind: Any, **details: Any) -> None:
        if len(self._steps) >= MAX_STEPS:
            raise RuntimeError(f"a trial may take at most {MAX_STEPS:,} steps")
        step = Step(len(self._steps) + 1, kind, goals=self._goals, **details)
        self._steps.append(step)
        if self._watch:
            self._watch(step)
