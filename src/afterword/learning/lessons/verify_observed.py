"""Judge the lessons that sessions taught by the sessions since they were approved."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from afterword.hook.lessons import ApprovedLesson
from afterword.learning.lessons.lessons_file import is_lessons_file
from afterword.learning.lessons.merge_history import History
from afterword.learning.lessons.recurrence import Fix, after_removal, verify, why_retire
from afterword.learning.patterns.evidence import MIN_SESSIONS, Counted, CountedEvidence
from afterword.learning.patterns.model import LessonRecord
from afterword.learning.patterns.verdict import Verdict
from afterword.learning.patterns.verification import Sighting, Unit, Verification


def verify_observed(
    items: Sequence[Counted],
    counted: CountedEvidence,
    approved: Sequence[ApprovedLesson],
    history: History,
    records: Sequence[LessonRecord],
    trials: Mapping[str, Verdict],
) -> dict[str, Verification]:
    """A standing line should keep sessions from meeting its trouble at all.

    A lesson that is only said at the error cannot, so it is judged by whether the error comes again
    in the same session.
    """
    lives, lessons = history.lives(), {lesson.id: lesson for lesson in approved}
    standing = {one.id for one in records if one.ref and not is_lessons_file(one.ref)}
    standing |= {lesson.id for lesson in approved if lesson.standing}
    verified = {}
    for item in items:
        lesson, life = lessons.get(item.id), lives.get(item.id)
        since = (lesson and lesson.approved_at) or (life and life.merged_at)
        if life and life.removed_at is not None and not lesson:
            sessions, hit = _sessions(item, counted, "session")
            verified[item.id] = replace(
                after_removal(life.removed_at, sessions, hit), unit="session"
            )
        elif since:
            unit: Unit = "session" if item.id in standing or not lesson else "repeat"
            done = verify(Fix(since, since), *_sessions(item, counted, unit), MIN_SESSIONS)
            reason = why_retire(done, trials.get(item.id), history.gone.get(item.id, ()))
            verified[item.id] = replace(done, retire=reason, unit=unit)
    return verified


def _sessions(
    item: Counted, counted: CountedEvidence, unit: Unit
) -> tuple[list[Sighting], set[str]]:
    """The sessions that are compared, each by its first run, and those that had the trouble."""
    times = Counter(seen.session for seen in item.occurrences)
    starts = [start for start in counted.began if unit == "session" or start.session in times]
    hit = {start.run_id for start in starts if times[start.session] > (unit == "repeat")}
    return [Sighting(start.run_id, start.at, None, True) for start in starts], hit
