"""The Step: one thing that happened in a run, whichever transcript or trace recorded it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from afterword.core.moment import ToolCall

PROMPT = "prompt"  # typed by the person
CUE = "cue"  # given in the person's place, by a hook, a schedule or another agent
REPLY = "reply"  # the agent's own text
CALL = "call"  # a tool call that ended; `call` has its result
REFUSAL = "refusal"  # a tool call that the person turned down; `text` is their reason


class Step:
    """`at` is in Unix seconds, and `id` is the source's own name for the record, if it has them."""

    __slots__ = ("at", "call", "id", "kind", "text")

    def __init__(
        self,
        kind: str,
        text: str = "",
        call: ToolCall | None = None,
        *,
        at: float | None = None,
        id: str = "",
    ) -> None:
        self.kind = kind
        self.text = text
        self.call = call
        self.at = at
        self.id = id
