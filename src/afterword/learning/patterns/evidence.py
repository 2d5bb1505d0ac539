"""Counted evidence: what the sessions and the self-reports show, before anyone words a lesson.

All text here is redacted, and none of it is trusted.
"""

from dataclasses import dataclass
from typing import Literal

MIN_SESSIONS = 3


@dataclass(frozen=True, slots=True)
class Occurrence:
    """One time that something happened. `where` points into the transcript."""

    session: str
    run_id: str
    at: float
    where: str = ""


@dataclass(frozen=True, slots=True)
class Counted:
    """`id` is also the id of its pattern. `occurrences` are oldest first."""

    id: str
    occurrences: tuple[Occurrence, ...]

    @property
    def sessions(self) -> frozenset[str]:
        return frozenset(seen.session for seen in self.occurrences)

    @property
    def runs(self) -> tuple[str, ...]:
        """The first run of each session, so that there are as many runs as sessions."""
        first: dict[str, str] = {}
        for seen in self.occurrences:
            first.setdefault(seen.session, seen.run_id)
        return tuple(first.values())


@dataclass(frozen=True, slots=True)
class Sequel:
    """What came after an error until the same job worked, and in how many sessions it went so.

    `between` are the commands that ran first, and `edited` says that files were changed too.
    """

    failed: str
    worked: str
    between: tuple[str, ...] = ()
    edited: bool = False
    sessions: int = 1


@dataclass(frozen=True, slots=True)
class RecurringError(Counted):
    """Error lines that come together, in several sessions.

    `lines` are masked, the most telling first, and `messages` are the same lines as printed.
    `commands` are the calls that failed, the commonest first. `draft` is a lesson, if the same
    change mended it in two sessions.
    """

    lines: tuple[str, ...] = ()
    messages: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    came_next: tuple[Sequel, ...] = ()
    draft: str = ""

    @property
    def message(self) -> str:
        return self.messages[0]


@dataclass(frozen=True, slots=True)
class PersonsWords(Counted):
    """Something that the person typed, in one session or nearly alike in several.

    A `rule` was stated to be kept, and needs no second session. A `refusal` turned down the call
    in `refused`, and its `text` is the reason, if one was given. `variants` are other wordings.
    """

    kind: Literal["request", "refusal", "rule"] = "request"
    text: str = ""
    variants: tuple[str, ...] = ()
    refused: str = ""
    draft: str = ""


@dataclass(frozen=True, slots=True)
class SelfReport(Counted):
    """What runs said in one field of their signals. Retries of one task are one session.

    `plan` is what the note means to do next time: a remedy that nothing has confirmed.
    """

    field: str = ""
    text: str = ""
    plan: str = ""
    skill: str | None = None


@dataclass(frozen=True, slots=True)
class CountedEvidence:
    """Each list has the best supported first. `sessions` counts all that were seen."""

    errors: tuple[RecurringError, ...] = ()
    words: tuple[PersonsWords, ...] = ()
    reports: tuple[SelfReport, ...] = ()
    sessions: int = 0
