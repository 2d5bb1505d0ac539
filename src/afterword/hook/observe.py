"""Record, as it happens, what `review --history` would later find in the transcript."""

from __future__ import annotations

import os

from afterword.core.options.history import OBSERVE
from afterword.hook.session import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from afterword.checks.observing.observation import Observation
    from afterword.core.finding import Finding
    from afterword.core.moment import ToolCall
    from afterword.hook.session_event import SessionEvent

_MAX_UNREAD = 4 * 2**20


def facts(host: str, session: str, found: Observation, where: str) -> dict[str, Any]:
    """An `observation` record's keys. `key` is the same whoever saw it in this session."""
    key = digest(f"{host}\0{session}\0{found.topic or found.text}".encode(errors="replace"))
    said = {"field": found.field, "basis": found.basis, "text": found.text, "topic": found.topic}
    return {**said, "where": where, "key": key[:20]}


def pointer(host: str, session: str, transcript: str, line: int = 0) -> str:
    """Where it happened, as a path for a shell. A folder named for the user's paths becomes `*`."""
    from afterword.checks.observing.observation import clean

    if not transcript:
        return clean(f"{host} session {session}", 300)
    home = os.path.join(os.path.expanduser("~"), "")
    path = "~/" + transcript[len(home) :] if transcript.startswith(home) else transcript
    before, found, after = path.replace(os.sep, "/").rpartition("/projects/")
    if found and host == "claude":
        path = f"{before}{found}*/{after.partition('/')[2]}"
    return clean(path, 300) + (f":{line}" if line else "")


def at_prompt(event: SessionEvent) -> None:
    if event.settings[OBSERVE]:
        from afterword.checks.observing.corrections import from_prompt

        _record(event, from_prompt(event.moment.text, is_opening=not event.session.has_worked))


def at_call(event: SessionEvent, call: ToolCall) -> None:
    """Only a call that may have failed needs this, and then those that follow it."""
    session = event.session
    if not event.settings[OBSERVE]:
        return
    from afterword.checks.observing.fixes import Fixes
    from afterword.core.redact import redact

    fixes = Fixes(session.failures)
    _record(event, filter(None, [fixes.see(call, event.places.root)]))
    for failure in fixes.waiting:
        failure.line, failure.output = redact(failure.line), redact(failure.output)
        failure.prepared = [redact(line) for line in failure.prepared]
    session.failures = [vars(failure) for failure in fixes.waiting]


def at_claim(event: SessionEvent, finding: Finding) -> None:
    if event.settings[OBSERVE]:
        from afterword.checks.observing.false_claims import from_finding

        _record(event, [from_finding(finding)])


def skip_transcript(event: SessionEvent) -> None:
    """What came before this sitting is read only if the person asks."""
    event.session.transcript_read = _size(event.moment.transcript)


def look_for_refusals(event: SessionEvent) -> None:
    """No host has an event for a refusal, so it is looked for in the turn's part of the file."""
    from afterword.hosts.transcript import load_reader, readable_hosts

    path, session = event.moment.transcript, event.session
    end = _size(path)
    start = max(session.transcript_read, end - _MAX_UNREAD)
    if end <= start or event.host.name not in readable_hosts() or not event.settings[OBSERVE]:
        return
    reader = load_reader(event.host.name)(path, start)
    try:
        with open(path, "rb") as file:
            file.seek(start)
            unread = file.read(end - start)
        session.transcript_read = start + unread.rfind(b"\n") + 1
        if any(mark in unread for mark in reader.refusal_marks):
            from afterword.checks.observing.refusals import from_refusal

            for step in reader.steps(end):
                if step.kind == "refusal" and step.call:
                    _record(event, from_refusal(step.call, step.text, event.places.root))
    except OSError:
        pass


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _record(event: SessionEvent, found: Iterable[Observation]) -> None:
    host, session = event.host.name, event.session_id
    for observation in found:
        event.describe_run()
        where = pointer(host, session, event.moment.transcript)
        event.record("observation", **facts(host, session, observation, where))
