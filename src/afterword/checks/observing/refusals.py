"""Tool calls that the person refused."""

from __future__ import annotations

import re

from afterword.checks.observing.corrections import MAX_WORDS, remembered, typed_part
from afterword.checks.observing.observation import REFUSED_CALL, SAID, Observation, clean, code
from afterword.checks.testlog import EDITS
from afterword.core.moment import ToolCall
from afterword.shell.command_shape import from_root, read_form

# Turning one of these down is a part of the conversation.
_DIALOGUE = ("exitplanmode", "exit_plan_mode", "enterplanmode", "askuserquestion", "ask_user")
_PATCHED = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.M)


def from_refusal(call: ToolCall, reason: str, root: str) -> list[Observation]:
    """`reason` is what the person typed as they refused, if the host keeps that."""
    typed = typed_part(reason)
    if call.name.lower() in _DIALOGUE:
        return remembered(typed)
    if call.action == "shell":
        command = from_root(call.command, root).strip().partition("\n")[0]
        form = read_form(command)
        what, topic = code(command), form.gist or command
    elif path := call.path or "".join(_PATCHED.findall(call.command)[:1]):
        path = from_root(path, root).removeprefix("./")
        what = topic = f"{'a change to' if call.action in EDITS else 'a look at'} {code(path)}"
    else:
        what = topic = f"a call of {code(call.name)}"
    said = SAID + clean(typed, MAX_WORDS) if typed else ""
    refusal = Observation(REFUSED_CALL, f"The person refused {what}.{said}", topic)
    return [refusal, *remembered(typed)]
