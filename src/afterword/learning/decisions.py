"""Carry out a person's decision once, and record it."""

import getpass
import hashlib
import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from afterword.core.clock import iso
from afterword.core.errors import AfterwordError
from afterword.core.files import Lock
from afterword.core.git import try_git
from afterword.core.redact import redact
from afterword.core.text import printable
from afterword.store import decisions
from afterword.store.decisions import Decision, Kind
from afterword.store.project import Project

MAX_NAME, MAX_NOTE = 80, 2000
LOCK_WAIT_SECONDS = 120


@dataclass(frozen=True, slots=True)
class Decider:
    """Who decides, and why. `seen` is the `seq` of the last decision that their page showed."""

    person: str
    note: str = ""
    seen: int | None = None


def local_person(project: Project) -> str:
    return try_git(project.places.root, "config", "user.name") or getpass.getuser()


def decide(
    project: Project,
    decider: Decider,
    kind: Kind,
    subject: str,
    action: str,
    work: Callable[[], object],
    *,
    run_id: str | None = None,
    given: str = "",
) -> bool:
    """Do `work` and record it, unless this repeats the last decision. Returns whether it did.

    `work` returns False if there was nothing to change. `given` is any other input that it uses.
    """
    store = project.store
    request = "\0".join((action, decider.note, given)).encode(errors="replace")
    digest = hashlib.sha256(request).hexdigest()[:16]
    with ExitStack() as stack:
        path = os.path.join(project.places.make_state(), "decisions.lock")
        try:
            stack.enter_context(Lock(path, LOCK_WAIT_SECONDS))
        except TimeoutError:
            raise AfterwordError("busy", "Another decision is still being carried out.") from None
        for last in decisions.about(store, [subject])[subject][-1:]:
            if decider.seen is not None and last.seq > decider.seen:
                if last.digest == digest:
                    return False
                cause = f"This {kind} was {last.action} by {last.person} at {iso(last.at)}."
                raise AfterwordError("decided", cause, "Look at it again before you decide.")
        if work() is False:
            return False
        person = printable(decider.person.strip(), MAX_NAME)
        note = printable(redact(decider.note.strip()), MAX_NOTE)
        made = Decision(kind, subject, action, person, time.time(), note, run_id, digest)
        decisions.add(store, made)
    return True
