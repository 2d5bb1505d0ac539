"""Watch one tool call, and choose the signs that are said with it."""

from __future__ import annotations

import os

from afterword.core.options import signs as options
from afterword.shell.call_effects import read_call
from afterword.signs import history
from afterword.signs.catalog import Catalog
from afterword.signs.copies import RESTORE
from afterword.signs.evaluate import find_targets, survey
from afterword.signs.memory import Memory
from afterword.signs.selection import Said
from afterword.signs.target import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from afterword.core.clock import Deadline
    from afterword.core.finding import Finding
    from afterword.core.moment import Moment
    from afterword.core.settings import Settings
    from afterword.shell.call_effects import Effects


def watch(
    moment: Moment,
    settings: Settings,
    deadline: Deadline,
    *,
    effects: Effects | None = None,
    observe: bool = False,
    withhold: Callable[[str], bool] | None = None,
    deliver: bool = True,
    can_ask: bool = False,
) -> Said:
    """Call it before and after each tool call. A failure ends in silence.

    Without `deliver`, as where the host drops this event's context, signs wait for the next event.
    `observe` asks for the sightings. `withhold` is asked about each sign that is due, by its id,
    unless the sign guards work.
    """
    said = Said()
    if moment.tool is None or moment.kind not in ("before_tool", "after_tool"):
        return said
    try:
        if not settings[options.ENABLED]:
            return said
        memory = Memory(moment.session or f"parent {os.getppid()}", moment.agent)
        effects = effects or read_call(moment.tool, moment.cwd)
        call = Call(moment, moment.tool, effects, settings, memory, deadline)
        targets = find_targets(call)
        catalog = Catalog(settings, observe)
        readings = [r for r in survey(call, targets, catalog) if r.finding]
        if readings and observe:
            from afterword.signs.matches import sight

            said.sightings = sight(readings, catalog.off)
            readings = [r for r in readings if r.rule.id not in catalog.off]
        if readings or memory.session.get("held", memory.agent):
            from afterword.signs.selection import speak

            speak(said, call, readings, withhold, deliver, can_ask)
        history.record(call, targets)
        if memory.is_time_to_sweep():
            from afterword.signs.sweep import sweep

            sweep()
    except Exception:
        if os.environ.get("AFTERWORD_DEBUG"):
            raise
    return said


def line(finding: Finding) -> str:
    """A sign as the agent reads it: one line that names the sign and ends in its command."""
    from afterword.core.text import printable

    text = f"[{finding.rule}] {printable(finding.fact, 900)}"
    text += "" if text.endswith((".", "!", "?")) else "."
    text += f" To silence it: `afterword signs ack {finding.rule} {finding.state}`."
    if not finding.remedy:
        return text
    purpose = "To get it back" if finding.remedy.startswith(RESTORE) else "To see it"
    return f"{text} {purpose}: `{''.join(map(_in_shell, finding.remedy[:2_000]))}`"


def _in_shell(char: str) -> str:
    """A control character stands inside single quotes; this spelling keeps the command true."""
    if char.isprintable():
        return char
    encoded = char.encode("utf-8", "surrogateescape" if "\udc80" <= char <= "\udcff" else "replace")
    return "'$'" + "".join([f"\\x{byte:02x}" for byte in encoded]) + "''"
