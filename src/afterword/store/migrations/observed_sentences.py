"""The first release kept an observation as an English sentence. This turns one into fields."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

_FIXED = re.compile(
    r"`(?P<failed>[^`]*)` failed(?: \((?P<cause>.*)\))?\. What worked: "
    r"(?:`(?P<worked>[^`]*)`|(?P<steps>.*) first, then the same command)\."
)
_REFUSED = re.compile(r"The person refused (a [a-z]+ [a-z]+ )?`([^`]*)`\.(?: They said: (.*))?")
_TOOLS = {"a change to ": "Edit", "a look at ": "Read"}


def as_fields(facts: Mapping[str, Any]) -> Mapping[str, Any]:
    """Facts that are fields already, or whose sentence cannot be read, come back as they are."""
    sentence, field, topic = facts.get("text"), facts.get("field"), str(facts.get("topic"))
    if "basis" not in facts or not isinstance(sentence, str):
        return facts
    fields: dict[str, Any]
    if field == "fixed_command" and (fixed := _FIXED.fullmatch(sentence)):
        fields = _error(fixed, topic)
    elif field == "refused_call" and (refusal := _REFUSED.fullmatch(sentence)):
        phrase, target, reason = refusal.groups("")
        tool = _TOOLS.get(phrase, target if phrase else "")
        refused = f"{tool} {target}" if phrase in _TOOLS else target
        fields = {"field": "refusal", "refused": refused, "tool": tool, "text": reason}
    elif field == "false_claim":
        fact = sentence.partition(", but ")[2].removesuffix(".")
        fields = {"field": field, "rule": topic.removeprefix("false_claim "), "fact": fact}
    elif field in ("correction", "remember"):
        fields = {"field": "request" if field == "correction" else field, "text": sentence}
    else:
        return facts
    return {name: facts[name] for name in ("where", "key") if name in facts} | fields


def _error(fixed: re.Match[str], topic: str) -> dict[str, Any]:
    """One record holds the error and what came next. `pattern` is the id that it had."""
    from afterword.checks.observing.error_lines import read_line

    message = fixed["cause"] or f"{fixed['failed']} failed"
    line = read_line(message)
    plain = " ".join(topic.casefold().split()).rstrip(".!; ")
    return {
        "field": "error",
        "lines": [line.masked if line else f"{fixed['failed']}: {message}"],
        "messages": [message],
        "command": fixed["failed"],
        "failed": fixed["failed"],
        "worked": fixed["worked"] or fixed["failed"],
        "between": re.findall(r"`([^`]*)`", fixed["steps"] or ""),
        "pattern": "p-" + hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:8],
    }
