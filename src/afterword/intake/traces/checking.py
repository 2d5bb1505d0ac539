"""Run the rules over a recorded run's steps."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from afterword.checks.attempt import Attempt
from afterword.checks.failed_action import action_claim
from afterword.checks.observing.error_lines import read_line
from afterword.checks.observing.observation import ERROR, FALSE_CLAIM, Observation, clean
from afterword.checks.observing.observer import Observer
from afterword.checks.repeated_call import repeated_call
from afterword.core.moment import ToolCall
from afterword.core.step import REPLY, Step
from afterword.guidance.engine import evaluate
from afterword.intake.traces.calls import error_message
from afterword.shell.error_marks import has_failed

# Each is checked against the whole log before it.
MOST_REPLIES_CHECKED = 20


@dataclass(slots=True)
class Checked:
    """Each observation comes with whether it is new. `rules` are those that found a fault."""

    observations: list[tuple[Observation, bool]] = field(default_factory=list)
    rules: set[str] = field(default_factory=set)


def check(steps: Sequence[Step], error: str, root: str, known: Collection[Step] = ()) -> Checked:
    """`known` steps were checked when an earlier part of the run came, and are only context now.

    A command with no exit status is marked as failed here, if it printed an error.
    """
    checked, observer = Checked(), Observer(root)
    for step in steps:
        for one in observer.see(step):
            checked.observations.append((one, one.field != ERROR or step not in known))
            if one.field == ERROR and step.call and step.call.failed is None:
                step.call.failed = True
    observed = observer.finish()
    log = [step.call for step in steps if step.call]
    if any(map(has_failed, log)):
        observed += _false_actions(steps, known)
        checked.rules |= {f.rule for f in evaluate([repeated_call], Attempt("", "", log=log))}
    if error:
        observed += _stop(error, log)
    checked.observations += [(one, True) for one in observed]
    checked.rules |= {o.facts["rule"] for o, _ in checked.observations if o.field == FALSE_CLAIM}
    return checked


def _false_actions(steps: Sequence[Step], known: Collection[Step]) -> list[Observation]:
    """A reply that ends a turn in which a call failed, and says that the thing was done."""
    log: list[ToolCall] = []
    is_due, checks = False, 0
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        if step.call:
            log.append(step.call)
            is_due |= has_failed(step.call) and step.call.action == "other"
        elif is_due and step.kind == REPLY and not (following and following.call):
            is_due, checks = False, checks + 1
            if step in known or checks > MOST_REPLIES_CHECKED:
                continue
            for finding in evaluate([action_claim], Attempt("", step.text, log=log)):
                return [
                    Observation(
                        FALSE_CLAIM, rule=finding.rule, fact=clean(finding.fact, 300).rstrip(".")
                    )
                ]
    return []


def _stop(error: str, log: Sequence[ToolCall]) -> list[Observation]:
    """What stopped the run counts as an error, unless it is a tool's own, passed on."""
    message = error_message(error)
    if not (line := read_line(message)) or any(call.output == message for call in log):
        return []
    told = {"lines": [line.masked], "messages": [line.message]}
    return [Observation(ERROR, **told, command="the run", tool="agent")]
