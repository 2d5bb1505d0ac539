"""Each time that a sign's condition is met, whether or not the sign is said."""

from __future__ import annotations

from afterword.signs.memory import key_name
from afterword.signs.sign import WRITES
from afterword.signs.target import Target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from afterword.core.finding import Finding
    from afterword.signs.evaluate import Reading
    from afterword.signs.memory import Memory

WAY_BACK = 100


class Sighting:
    """A later sighting with the same `mark` is a violation, if it `is_act`: a read is not.

    `standing` is `off`, `acknowledged`, `said` (earlier in the session), `guard` or `new`.
    `place` is the checkout and the file's name in it, for a sign about a file.
    """

    __slots__ = ("is_act", "mark", "place", "rule", "standing")

    def __init__(self, reading: Reading, standing: str) -> None:
        rule, subject = reading.rule, reading.subject
        call = subject.call
        self.rule = rule.id
        self.standing = standing
        self.is_act = rule.again is not None
        self.place: tuple[str, str] | None = None
        if isinstance(subject, Target):
            self.place = subject.repo.root, subject.git_name
            self.is_act &= subject.touch.writes or not set(WRITES) & set(rule.on)
        try:
            same = str(rule.again(subject, reading.state) if rule.again else self.place)
        except Exception:  # a user's own `again` must not silence the signs
            same, self.is_act = "", False
        # A sign may see one call twice, before and after; and each agent is told for itself.
        self.mark = key_name(call.moment.kind, call.memory.agent, same)


def sight(readings: list[Reading], off: Collection[str]) -> list[Sighting]:
    """Call it before the signs are said."""
    sightings = []
    for reading in readings:
        memory, finding = reading.subject.call.memory, reading.finding
        assert finding is not None
        if memory.is_acknowledged(finding.state):
            standing = "acknowledged"
        elif reading.rule.id in off:
            standing = "off"
        elif reading.rule.guards_work:
            standing = "guard"
        else:
            standing = "new" if is_news(memory, finding) else "said"
        sightings.append(Sighting(reading, standing))
    return sightings


def is_news(memory: Memory, finding: Finding) -> bool:
    was_said = memory.session.get(*said_key(memory, finding))
    return not was_said and not memory.is_acknowledged(finding.state)


def said_key(memory: Memory, finding: Finding) -> tuple[str, ...]:
    # The same loss with another copy is another way back.
    return "said", memory.agent, finding.state, finding.remedy * (finding.priority >= WAY_BACK)
