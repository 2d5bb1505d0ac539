"""What a trial found, and how the lesson's own line carries it."""

import hashlib
import re
from dataclasses import dataclass
from typing import Literal, cast

from afterword.core.estimate import Estimate

Word = Literal["helped", "harmed", "unproven"]

_STANDING = re.compile(
    r"(?:Unproven|Helped in a trial \([^()]{1,80}\))(?=, (?:reported by|observed in) )"
)
_TOKEN = re.compile(
    r"(helped|harmed|unproven):(\d{1,7}):(\d{1,7}):([1-9]\d{0,6}):(\d{1,7})"
    r":([+-]\d\.\d{3}):([+-]\d\.\d{3}):(\d{1,3}):([0-9a-f]{6}):([0-9a-f]{12})"
)
OPENINGS = {
    "helped": "Helped in a trial",
    "harmed": "Harmed in a trial",
    "unproven": "Unproven after a trial",
}


@dataclass(frozen=True, slots=True)
class Verdict:
    """`before` and `after` count the tasks that passed, of those that could be checked.

    `attempt` numbers the trials of one pattern, and `wording` is the hash of the lesson tried.
    """

    verdict: Word
    before: int
    after: int
    tasks: int
    difference: Estimate
    attempt: int = 1
    wording: str = ""
    measurement: str = ""

    @property
    def counts(self) -> str:
        return f"{self.before:,} of {self.tasks:,} before, {self.after:,} of {self.tasks:,} after"

    @property
    def sentence(self) -> str:
        return f"{OPENINGS[self.verdict]}: {self.counts}."

    @property
    def token(self) -> str:
        interval = self.difference
        numbers = (self.before, self.after, self.tasks, interval.units)
        bounds = (f"{interval.low:+.3f}", f"{interval.high:+.3f}")
        ids = (self.attempt, self.wording, self.measurement[:12])
        return ":".join(map(str, (self.verdict, *numbers, *bounds, *ids)))

    @classmethod
    def from_token(cls, token: str) -> "Verdict | None":
        if (parts := _TOKEN.fullmatch(token)) is None:
            return None
        before, after, tasks, units, attempt = (int(parts[n]) for n in (2, 3, 4, 5, 8))
        gain = (after - before) / tasks
        difference = Estimate(gain, float(parts[6]), float(parts[7]), "gaffke", units)
        word = cast(Word, parts[1])
        return cls(word, before, after, tasks, difference, attempt, parts[9], parts[10])

    @classmethod
    def of(cls, text: str, token: str) -> "Verdict | None":
        """The verdict in a lesson's marker, unless the lesson was reworded after its trial."""
        found = cls.from_token(token)
        return found if found and found.wording == wording_of(text) else None


def wording_of(text: str) -> str:
    words = " ".join(with_standing(text, "Unproven").split())
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:6]


def with_standing(text: str, standing: str) -> str:
    """An opening that a person has rewritten is left as it is."""
    opening = _STANDING.match(text)
    return standing + text[opening.end() :] if opening else text
