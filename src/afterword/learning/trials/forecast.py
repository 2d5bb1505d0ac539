"""Before any agent runs: how many runs a trial takes, and the smallest effect it can show."""

from collections.abc import Sequence
from dataclasses import dataclass

from afterword.core.text import count
from afterword.learning.trials.decide import level_of
from afterword.stats import planner


@dataclass(frozen=True, slots=True)
class Rise:
    """In the rate of success."""

    before: float
    after: float

    def __str__(self) -> str:
        return f"from {self.before:.0%} to {self.after:.0%}"


TYPICAL = Rise(0.5, 0.8)


@dataclass(frozen=True, slots=True)
class Forecast:
    """Four trials in five would show `smallest_effect`; None if they would show no effect at all.

    `tasks_advised` are the independent tasks that would show the TYPICAL rise.
    """

    tasks: int
    clusters: int
    agent_runs: int
    smallest_effect: Rise | None
    tasks_advised: int
    attempt: int
    level: float
    left_out: tuple[str, ...] = ()

    def describe(self) -> str:
        groups = f" in {count(self.clusters, 'cluster')}" if self.clusters < self.tasks else ""
        times = self.agent_runs // (2 * self.tasks)
        said = [
            f"{count(self.agent_runs, 'agent run')}: {count(self.tasks, 'task')}{groups}, each "
            + f"{times} times " * (times > 1)
            + "without the lesson and with it.",
            self.power(),
        ]
        if self.attempt > 1:
            said.append(
                f"As trial {self.attempt} of this pattern, it is held to {self.level * 100:.4g}% "
                "and runs every task anew."
            )
        if self.left_out:
            tasks = count(len(self.left_out), "task")
            said.append(f"Left out: {tasks} that the lesson was written from.")
        return " ".join(said)

    def power(self) -> str:
        advice = f"A rise {TYPICAL} takes {self.tasks_advised:,} independent tasks."
        if (effect := self.smallest_effect) is None:
            return f"This book is too small to show any effect. {advice}"
        said = f"The smallest effect that this book can show is a rise in success {effect}."
        is_enough = effect.before == TYPICAL.before and effect.after <= TYPICAL.after
        return said if is_enough else f"{said} {advice}"


def forecast(
    sizes: Sequence[int], attempt: int = 1, left_out: Sequence[str] = (), repetitions: int = 1
) -> Forecast:
    """`sizes` are those of the book's clusters."""
    level, tasks = level_of(attempt), sum(sizes)
    effect, advised = _smallest_effect(sizes, level, repetitions), tasks_advised(attempt)
    return Forecast(
        tasks, len(sizes), 2 * tasks * repetitions, effect, advised, attempt, level, tuple(left_out)
    )


def tasks_advised(attempt: int = 1) -> int:
    assumed = planner.Assumed.from_rates(TYPICAL.before, TYPICAL.after)
    return planner.clusters_needed(assumed, level=level_of(attempt)).scenarios or 0


def _smallest_effect(sizes: Sequence[int], level: float, repetitions: int) -> Rise | None:
    """From the typical rate if there is room above it, and else from 0%."""
    for baseline in (TYPICAL.before, 0.0):
        if (
            gain := planner.detectable_gain(
                sizes, baseline=baseline, repetitions=repetitions, level=level
            )
        ) is not None:
            return Rise(baseline, round(baseline + gain, 3))
    return None
