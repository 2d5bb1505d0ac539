"""From the tasks' results to a verdict."""

import math
from collections.abc import Collection, Sequence

from afterword.learning.lessons.trial_section import Result, Shortfall, TaskResult
from afterword.learning.patterns.verdict import Verdict, Word
from afterword.stats import paired, planner
from afterword.stats.clusters import totals

# The chance that a lesson with no effect is ever called helped, over all its trials together.
FALSE_ALARMS = 0.05
# A true difference below this is not worth the tasks that it would take to show.
SMALLEST_WORTH_SHOWING = 0.10

Status = int | str
CANNOT_TELL = 125  # as in `git bisect run`
# What sh and cmd.exe answer for a program that they cannot run, and a check that never ended.
_NO_ANSWER = (126, 127, 9009, "timed_out")


def level_of(attempt: int) -> float:
    """Trial k may err on the side of `helped` with chance FALSE_ALARMS / 2^k, which sums to
    FALSE_ALARMS: a book that is extended and run again until it passes gains nothing."""
    return 1 - FALSE_ALARMS / (1 << min(attempt - 1, 30))


def is_answer(status: Status) -> bool:
    return isinstance(status, int) and status not in (CANNOT_TELL, *_NO_ANSWER)


def result_of(correct: bool, status: Status, all_statuses: Collection[Status]) -> Result:
    """A check that does not start or end here, yet answers in another run of the same task, was
    broken by this run's agent. That is a failure."""
    if correct:
        return "passed"
    if is_answer(status) or (status in _NO_ANSWER and any(map(is_answer, all_statuses))):
        return "failed"
    return "could_not_check"


def decide(results: Sequence[TaskResult], attempt: int = 1, repetitions: int = 1) -> Verdict:
    """The exact paired test, on the tasks that could be checked on both sides."""
    before, after, clusters = _scores(results)
    old, new = ([passes / repetitions for passes in side] for side in (before, after))
    difference = paired.compare(old, new, clusters, level=level_of(attempt)).difference
    word: Word = "unproven"
    if difference.low is not None and difference.low > 0:
        word = "helped"
    elif difference.high is not None and difference.high < 0:
        word = "harmed"
    return Verdict(word, sum(before), sum(after), len(before) * repetitions, difference, attempt)


def shortfall(
    results: Sequence[TaskResult], attempt: int = 1, repetitions: int = 1
) -> Shortfall | None:
    """The tasks to add for the next trial, if the difference and the noise are about as seen."""
    before, after, clusters = _scores(results)
    changes = [(new - old) / repetitions for old, new in zip(before, after, strict=True)]
    # Both rates are shrunk by two imagined tasks, so that a handful does not promise too much.
    seen = sum(changes) / (len(changes) + 2)
    gain = max(abs(seen), SMALLEST_WORTH_SHOWING)
    changed = max(
        (sum(c * c for c in changes) + 1) / (len(changes) + 2), gain / repetitions, gain**2
    )
    size = round(len(changes) / len(totals(before, clusters)[1]))
    assumed = planner.Assumed(gain, math.sqrt(changed - gain**2), cluster_size=size)
    needed = planner.clusters_needed(assumed, level=level_of(attempt + 1)).scenarios
    if needed is None:
        return None
    return Shortfall(max(needed - len(changes), 1), -gain if seen < 0 else gain)


def _scores(results: Sequence[TaskResult]) -> tuple[list[int], list[int], list[str]]:
    checked = [result for result in results if result.change != "could_not_check"]
    return (
        [result.counts[0] for result in checked],
        [result.counts[1] for result in checked],
        [f"cluster {r.cluster}" if r.cluster else f"task {r.id}" for r in checked],
    )
