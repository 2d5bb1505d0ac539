"""Whether a call is worth searching for errors. It runs on the hook's quiet path."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from afterword.core.moment import ToolCall

EDGE = 6_000
# What a shell or a program that only reads says when it cannot. Files' own text has the others.
_OF_ANY_COMMAND = (
    *("No such file", "not found", "no matches found", "fatal: ", "not recognized"),
    *("Permission denied", "not permitted", "Cannot find path", "zsh:", "(eval):", "sh: "),
)
_OF_WORK = (
    *("rror", "ERR", "FAIL", "ailed", "nknown ", "nvalid ", "nrecogni", "sage:", "xception"),
    *(" issue", " problem", " offense", "panic", "cannot ", "accepts ", "not a valid"),
    *("ogged in", "uthenticat", "nauthori", "orbidden"),
)


def has_failed(call: ToolCall) -> bool:
    return bool(call.failed or call.exit_code)


def hides_status(call: ToolCall) -> bool:
    """Whether a part of the command may have failed although the host did not say so."""
    command = call.command
    is_unknown = call.failed is None and call.exit_code is None
    return is_unknown or "|" in command or ";" in command or "\n" in command


def is_suspect(call: ToolCall, *, only_looks: bool) -> bool:
    """Whether it failed, or may have failed unseen and printed something like an error."""
    return has_failed(call) or (hides_status(call) and may_show_error(call, only_looks=only_looks))


def may_show_error(call: ToolCall, *, only_looks: bool = False) -> bool:
    if has_failed(call):
        return True
    if call.action != "shell":
        return False
    output = call.output
    if len(output) > 2 * EDGE:
        output = output[:EDGE] + output[-EDGE:]
    marks = _OF_ANY_COMMAND if only_looks else _OF_WORK + _OF_ANY_COMMAND
    return any(mark in output for mark in marks)
