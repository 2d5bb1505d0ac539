"""Fit the reviewer's bar to what independent checks found, never to its own scores alone."""

from collections.abc import Iterable
from itertools import pairwise

from afterword.supervisor.ports import Fitted, OutcomeRecord
from afterword.supervisor.rates import at_least, at_most

FEWEST_TASKS = 30
FEWEST_OF_EACH = 5


def fit(outcomes: Iterable[OutcomeRecord]) -> Fitted | None:
    """The bar that best parts work that passed its check from work that failed (Youden's J).

    `outcomes` are newest first. Only a task's first scored attempt counts: its retries are not
    independent of it. There is no bar unless the 95% intervals for the shares of passing and of
    failing work that clear it lie apart, so a reviewer that cannot tell them apart moves nothing.
    """
    firsts = {o.run_id: (o.score, o.passed) for o in outcomes if o.score is not None}
    good = [score for score, passed in firsts.values() if passed]
    bad = [score for score, passed in firsts.values() if not passed]
    if len(firsts) < FEWEST_TASKS or min(len(good), len(bad)) < FEWEST_OF_EACH:
        return None
    bars = [(low + high) / 2 for low, high in pairwise(sorted({*good, *bad}))]
    if not bars:
        return None

    def clearing(bar: float) -> tuple[int, int]:
        return sum(score >= bar for score in good), sum(score >= bar for score in bad)

    def merit(bar: float) -> tuple[int, float]:
        rightly, wrongly = clearing(bar)
        return rightly * len(bad) - wrongly * len(good), bar  # of equals, the stricter

    best = max(bars, key=merit)
    rightly, wrongly = clearing(best)
    if not at_most(wrongly, len(bad)) < at_least(rightly, len(good)):
        return None
    return Fitted(round(best, 4), len(firsts))
