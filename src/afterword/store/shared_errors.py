"""Observed errors as they travel: inside a signal, and only in the fields that are listed here.

The list holds on the way out and on the way in. So a person's words, a real message and a
transcript's place never leave, and no signal can bring in a rule as if a person had stated it.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from afterword.signals.signal import Signal
from afterword.store.run import Event

BLOCK = "observed_errors"
# A session is counted too, since a rate needs those that met no error.
KINDS = ("session", "error", "sequel", "passing")

_COMMANDS = ("command", "failed", "worked", "between")
_TYPES = {
    **dict.fromkeys(("field", "key", "host", "session", "first", "tool"), str),
    **dict.fromkeys(("command", "failed", "worked"), str),
    **dict.fromkeys(("lines", "between"), list),
    **dict.fromkeys(("edited", "unsandboxed", "unchanged"), bool),
}
# On the way, what is under a `key` would be redacted, and under `lines` rounded as a count.
_ON_THE_WAY = {"key": "id", "lines": "masked"}
_MOST_CHARACTERS, _MOST_ITEMS = 300, 40
# A commit's message or a file's content may be what a person dictated.
_QUOTED = re.compile(r"""<<.*|(['"])(?:\\.|(?!\1).)*(?:\1|$)""")


def record_of(event: Event) -> dict[str, Any] | None:
    """None for an observation that stays here, or that came from elsewhere."""
    if event.facts.get("field") not in KINDS or event.facts.get("received"):
        return None
    facts = _listed(event.facts)
    for name in facts.keys() & _COMMANDS:
        value = facts[name]
        facts[name] = [*map(_unquoted, value)] if isinstance(value, list) else _unquoted(value)
    return {_ON_THE_WAY.get(name, name): value for name, value in facts.items()} | {"at": event.at}


def events_of(signal: Signal) -> Iterator[Event]:
    records = signal.get(BLOCK) if signal.type == "partnership" else None
    for record in records if isinstance(records, list) else ():
        if isinstance(record, dict) and record.get("field") in KINDS and record.get("id"):
            facts = _listed({name: record.get(_ON_THE_WAY.get(name, name)) for name in _TYPES})
            own = record.get("at")
            at = own if isinstance(own, int | float) and 1 < own <= signal.at + 1 else signal.at
            yield Event("observation", signal.run_id, at, facts | {"received": True})


def _listed(facts: Mapping[str, Any]) -> dict[str, Any]:
    def bounded(value: Any) -> Any:
        if isinstance(value, list):
            return [bounded(item) for item in value[:_MOST_ITEMS] if isinstance(item, str)]
        return value[:_MOST_CHARACTERS] if isinstance(value, str) else value

    return {n: bounded(facts[n]) for n, kind in _TYPES.items() if type(facts.get(n)) is kind}


def _unquoted(command: str) -> str:
    return _QUOTED.sub(lambda text: '"…"' if " " in text[0] else text[0], command)
