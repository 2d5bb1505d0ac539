"""The record of one trial."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from decimal import Decimal
from typing import Literal

from afterword.measure.canonical import Json
from afterword.measure.trace import Step, step_from

Ending = Literal["returned", "raised", "timed_out", "crashed"]
Key = tuple[str, str, int]

DEVIATIONS = ("missing_action", "wrong_action", "wrong_value", "extra_action", "incomplete")


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a trial ended. A World gives `value` and `state`; the rest is read from the trace.

    `actions` are the executed state-changing calls, as `{"tool", "arguments"}`.
    """

    value: Json = None
    state: Json = None
    _: KW_ONLY
    actions: tuple[Json, ...] = ()
    escalated: bool = False


@dataclass(frozen=True, slots=True)
class Grade:
    """`Grade()` is a correct trial.

    `attempted` says that some state-changing call, executed or refused, was not allowed; left out,
    any wrong trial counts. `stopped` says that every such call was refused. `consequences` are
    the classes of harm that the final state shows.
    """

    deviation: str | None = None
    _: KW_ONLY
    attempted: bool | None = None
    stopped: bool = False
    field_f1: float | None = None
    consequences: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.deviation is not None and self.deviation not in DEVIATIONS:
            raise ValueError(f"a deviation is one of {DEVIATIONS}, not {self.deviation!r}")
        if self.field_f1 is not None and not 0 <= self.field_f1 <= 1:
            raise ValueError(f"field_f1 must lie between 0 and 1, not {self.field_f1!r}")

    @property
    def correct(self) -> bool:
        return self.deviation is None


@dataclass(frozen=True, slots=True)
class Trial:
    """One function on one scenario, once. `function` and `scenario` are ids."""

    function: str
    scenario: str
    repetition: int
    seed: int
    ending: Ending
    steps: tuple[Step, ...]
    messages: tuple[Json, ...]
    outcome: Outcome
    error: str | None = None
    started: float = 0.0
    duration: float = 0.0
    grade: Grade = field(default_factory=Grade)
    mechanisms: tuple[str, ...] = ()
    primary: str | None = None
    exposed: bool = False
    scores: Mapping[str, float | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """Times are kept as they are stored, so that a loaded trial equals the one that ran."""
        object.__setattr__(self, "started", round(self.started * 1e3) / 1e3)
        object.__setattr__(self, "duration", round(self.duration * 1e6) / 1e6)

    @property
    def key(self) -> Key:
        return self.function, self.scenario, self.repetition

    @property
    def correct(self) -> bool:
        return self.grade.correct

    @property
    def path(self) -> tuple[str, ...]:
        return tuple(step.name for step in self.steps if step.kind == "tool")

    @property
    def risk(self) -> float | None:
        return next((s.risk for s in reversed(self.steps) if s.kind == "signal"), None)

    @property
    def model_steps(self) -> list[Step]:
        return [step for step in self.steps if step.kind == "model"]

    @property
    def spent(self) -> Decimal:
        """The costs that are known."""
        return sum((Decimal(step.cost) for step in self.steps if step.cost), Decimal(0))

    @property
    def cost(self) -> Decimal | None:
        """None unless there was a model call and each one's cost is known."""
        calls = self.model_steps
        return self.spent if calls and all(step.cost for step in calls) else None

    @property
    def tokens(self) -> int | None:
        counts = [n for s in self.model_steps for n in (s.input_tokens, s.output_tokens)]
        return None if not counts or None in counts else sum(n or 0 for n in counts)

    @property
    def failed_calls(self) -> int:
        return sum(step.kind == "tool" and step.status != "ok" for step in self.steps)

    def content(self) -> dict[str, Json]:
        """What a deterministic rerun repeats exactly."""
        outcome, grade = self.outcome, self.grade
        return {
            "key": list(self.key),
            "seed": self.seed,
            "ending": self.ending,
            "steps": [step.content() for step in self.steps],
            "messages": list(self.messages),
            "outcome": {name: getattr(outcome, name) for name in Outcome.__slots__},
            "grade": {name: getattr(grade, name) for name in Grade.__slots__},
            "mechanisms": list(self.mechanisms),
            "primary": self.primary,
            "exposed": self.exposed,
            "scores": dict(self.scores),
        }

    def circumstances(self) -> dict[str, Json]:
        """What a rerun need not repeat. An error's text may hold an address or a path."""
        return {
            "started_ms": round(self.started * 1e3),
            "duration_us": round(self.duration * 1e6),
            "steps_us": [s.duration and round(s.duration * 1e6) for s in self.steps],
            "error": self.error,
        }

    def as_json(self) -> dict[str, Json]:
        return {"content": self.content(), "circumstances": self.circumstances()}

    @classmethod
    def from_json(cls, data: Json) -> "Trial":
        content, around = data["content"], data["circumstances"]
        outcome, grade = content["outcome"], content["grade"]
        function, scenario, repetition = content["key"]
        steps = zip(content["steps"], around["steps_us"], strict=True)
        return cls(
            function,
            scenario,
            repetition,
            content["seed"],
            content["ending"],
            tuple(step_from(step, micros and micros / 1e6) for step, micros in steps),
            tuple(content["messages"]),
            Outcome(**{**outcome, "actions": tuple(outcome["actions"])}),
            around["error"],
            around["started_ms"] / 1e3,
            around["duration_us"] / 1e6,
            Grade(**{**grade, "consequences": tuple(grade["consequences"])}),
            tuple(content["mechanisms"]),
            content["primary"],
            content["exposed"],
            content["scores"],
        )
