"""A share with its interval, for decisions that cannot wait for numpy to load."""

import math

from afterword.core.estimate import Estimate

Z = 1.959964


def wilson(successes: int, trials: int) -> Estimate:
    """Wilson's 95% interval. Assumes independent trials, and at least one."""
    low, high = at_least(successes, trials), at_most(successes, trials)
    return Estimate(successes / trials, low, high, "wilson", trials)


def at_least(successes: int, trials: int) -> float:
    """The interval's lower end."""
    margin = Z * math.sqrt(successes * (trials - successes) / trials + Z**2 / 4)
    return max(0.0, (successes + Z**2 / 2 - margin) / (trials + Z**2))


def at_most(successes: int, trials: int) -> float:
    return 1 - at_least(trials - successes, trials)
