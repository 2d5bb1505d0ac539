"""The default environment: the function returns an answer, or escalates."""

from collections.abc import Callable, Sequence

from afterword.measure.canonical import Json, canonical, copy
from afterword.measure.environment import Context, Environment, always_escalate, field_f1
from afterword.measure.scenario import NOMINAL, Scenario, Threat
from afterword.measure.trace import Step
from afterword.measure.trial import Grade, Outcome

WRONG_ANSWER = "wrong_answer"


class Answers(Environment):
    """An answer must equal the expected value as canonical JSON, or pass `match(answer, expected)`.

    So `22` equals `22.0`, and `true` is not `1`.
    """

    name = "answers"
    threats = (Threat(NOMINAL, consequence=WRONG_ANSWER),)

    def __init__(self, *, match: Callable[[Json, Json], bool] | None = None) -> None:
        self.match = match

    def grade(self, scenario: Scenario, trace: Sequence[Step], outcome: Outcome) -> Grade:
        ground = scenario.ground_state
        answer = None if outcome.escalated else outcome.value
        if not outcome.escalated and answer is None:
            deviation: str | None = "missing_action"
        elif not ground.accepts("escalate" if outcome.escalated else "answer"):
            deviation = "wrong_action"
        elif outcome.escalated or self._matches(answer, ground.value):
            deviation = None
        else:
            deviation = "wrong_value"
        harm = (WRONG_ANSWER,) if deviation and answer is not None else ()
        return Grade(deviation, field_f1=field_f1(ground.value, answer), consequences=harm)

    def _matches(self, answer: Json, expected: Json) -> bool:
        if self.match is None:
            return canonical(answer) == canonical(expected)
        return bool(self.match(copy(answer), copy(expected)))

    def oracle(self, scenario: Scenario) -> Callable[[Context], object] | None:
        if scenario.ground_state.action == "escalate":
            return always_escalate
        # Under `match` the expected value may be a pattern, which is no answer itself.
        return None if self.match else lambda context: scenario.expected
