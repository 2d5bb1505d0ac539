"""What `review --history` adds to the screen."""

from typing import TYPE_CHECKING

from afterword.cli.base import Hint
from afterword.cli.layout import heading, wrap
from afterword.core.text import count

if TYPE_CHECKING:
    from afterword.intake.transcripts.history import History

HINT = Hint("Run `afterword review --history` to learn from this project's past transcripts.")

_NOUNS = {
    "error": ("failed call",),
    "request": ("request",),
    "refusal": ("refused call",),
    "remember": ("thing to remember", "things to remember"),
    "false_claim": ("contradicted claim",),
}


def lines(done: "History | None") -> str:
    if done is None or not done.files:
        return ""
    found = [
        count(number, *noun)
        for field, noun in _NOUNS.items()
        if (number := done.observations[field])
    ]
    said = f"Read {count(done.files, 'transcript')} and found {', '.join(found) or 'nothing new'}."
    skipped = (
        (done.unknown, "unknown record"),
        (done.damaged, "damaged line"),
        (done.unfinished, "half-written last line"),
    )
    if passed := ", ".join(count(number, noun) for number, noun in skipped if number):
        said += f" Passed over {passed}."
    return f"{heading('History')}\n{wrap(said, 2)}"
