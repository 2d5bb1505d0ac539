"""Fill a trial's trace from the framework's result that its function returned."""

import json

from afterword.checks.failed_action import went_wrong
from afterword.frameworks.read import read_result
from afterword.measure.canonical import recorded
from afterword.measure.trace import Trace


def unwrapped(returned: object, trace: Trace) -> object:
    """The answer to grade. What the function or the environment recorded is not added again."""
    result = read_result(returned)
    if result is None:
        return returned
    earlier = trace.steps
    if not any(step.kind == "model" for step in earlier):
        for call in result.model_calls:
            # With no version: one that the function did not declare would void its certificate.
            trace.model(input_tokens=call.input_tokens, output_tokens=call.output_tokens)
    if not any(step.kind == "tool" for step in earlier):
        for used in result.log or ():
            trace._add(
                "tool",
                name=recorded(used.name),
                arguments=recorded(json.loads(used.content)),
                result=recorded(used.output),
                status="fault" if went_wrong(used) else "ok",
            )
    if result.cut_off:
        trace.message("finish_reason", "length")
    return result.output
