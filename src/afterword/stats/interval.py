"""The interval for a bounded mean over clusters: Gaffke's bound, weighted by size."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from afterword.core.estimate import Estimate
from afterword.core.text import count
from afterword.stats.exponentials import Floats, chance_at_most_zero
from afterword.stats.roots import find_root

METHOD = "gaffke"
# Sums of floats overshoot their bounds by rounding.
SLACK = 1e-9
FEW_KINDS = 16


def bounded_mean(
    sums: ArrayLike,
    sizes: ArrayLike | None = None,
    *,
    bounds: tuple[float, float] = (0.0, 1.0),
    level: float = 0.95,
    max_size: float | None = None,
) -> Estimate:
    """The mean score, from each cluster's sum of scores and its number of scores.

    Assumes that clusters are independent, that each score lies within `bounds`, and that no
    cluster that could have been sampled is larger than `max_size` (by default the largest seen).
    It assumes nothing within a cluster. With single 0/1 scores it is Clopper–Pearson.
    """
    tail = one_tail(level)
    floor, ceiling = bounds
    if not (math.isfinite(floor) and math.isfinite(ceiling) and floor < ceiling):
        raise ValueError(f"bounds must be finite and rising, not {bounds}")
    s, m = as_totals(sums, sizes)
    if not len(s):
        return Estimate.not_estimable("no observations")
    span = ceiling - floor
    unit = (s - floor * m) / span
    if (unit < -SLACK * m).any() or (unit > m + SLACK * m).any():
        raise ValueError(f"a score lies outside the bounds {bounds}")
    cap = float(m.max()) if max_size is None else float(max_size)
    if not m.max() * (1 - SLACK) <= cap < math.inf:
        raise ValueError(f"a cluster of size {m.max():g} is above max_size {cap:g}")
    clusters = Clusters.merge(np.clip(unit, 0, m), m, cap)
    value = min(max(math.fsum(s.tolist()) / math.fsum(m.tolist()), floor), ceiling)
    low = floor + span * clusters.lower_bound(tail)
    high = ceiling - span * clusters.mirrored().lower_bound(tail)
    return Estimate(float(value), min(low, value), max(high, value), METHOD, len(s))


def mean_of(
    scores: ArrayLike, low: float, high: float, absent: str = "no observations"
) -> Estimate:
    """`bounded_mean` of independent scores. `absent` is the reason to give if there are none."""
    if not np.size(scores):
        return Estimate.not_estimable(absent)
    return bounded_mean(scores, bounds=(low, high))


def no_events_note(estimate: Estimate) -> str | None:
    """What a rate of zero does and does not say."""
    if estimate.value != 0 or estimate.high is None:
        return None
    seen = count(estimate.units, "independent cluster")
    bound = f"{estimate.high:.1%}" if estimate.high >= 0.001 else f"{estimate.high * 100:.2g}%"
    return f"none seen in {seen}; the rate may be as high as {bound}"


def best_lower_bound(clusters: int, level: float = 0.95) -> float:
    """The lower bound that a perfect score earns on this many equal clusters."""
    return float(one_tail(level) ** (1 / clusters)) if clusters else 0.0


def one_tail(level: float) -> float:
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, not {level}")
    return (1 - level) / 2


def as_totals(sums: ArrayLike, sizes: ArrayLike | None) -> tuple[Floats, Floats]:
    """Checked sums and sizes, without the empty clusters."""
    s = np.asarray(sums, dtype=float)
    m = np.ones_like(s) if sizes is None else np.asarray(sizes, dtype=float)
    if s.ndim != 1 or s.shape != m.shape:
        raise ValueError("sums and sizes must be two lists of one length")
    if not (np.isfinite(s).all() and np.isfinite(m).all()):
        raise ValueError("sums and sizes must be finite numbers")
    if (m < 0).any() or s[m == 0].any():
        raise ValueError("a size is negative, or an empty cluster has a sum")
    return s[m > 0], m[m > 0]


@dataclass(frozen=True, slots=True)
class Clusters:
    """Distinct (sum, size) pairs on the unit scale, with their counts. The last is the phantom:
    one more cluster, of the largest size and the worst score, which pays for what was not seen.
    """

    sums: Floats
    sizes: Floats
    counts: Floats

    @classmethod
    def merge(cls, sums: Floats, sizes: Floats, cap: float) -> "Clusters":
        pairs, counts = np.unique(sums + 1j * sizes, return_counts=True)
        return cls(np.append(pairs.real, 0.0), np.append(pairs.imag, cap), np.append(counts, 1.0))

    def mirrored(self) -> "Clusters":
        return Clusters(np.append((self.sizes - self.sums)[:-1], 0.0), self.sizes, self.counts)

    def p_value(self, rate: float) -> float:
        """The p-value against a true mean of at most `rate`. It rises with `rate`."""
        return chance_at_most_zero(self.sums - rate * self.sizes, self.counts)

    def lower_bound(self, tail: float) -> float:
        if not self.sums.any():
            return 0.0
        if len(self.sums) == 2 and self.sizes[0] == self.sizes[1]:  # all alike: a Beta(n, 1)
            return float(self.sums[0] / self.sizes[0] * tail ** (1 / self.counts[0]))
        if len(self.sums) < FEW_KINDS:
            return _remembered_root(
                self.sums.tobytes(), self.sizes.tobytes(), self.counts.tobytes(), tail
            )
        return self.root(tail)

    def root(self, tail: float) -> float:
        left, right = self._bracket(tail)
        return find_root(lambda rate: self.p_value(rate) - tail, left, right, 1e-13)

    def _bracket(self, tail: float) -> tuple[float, float]:
        """With many clusters the p-value is flat almost everywhere, so start close to the root."""
        if self.counts.sum() < 16:
            return 0.0, 1.0
        total = float((self.counts * self.sizes).sum())
        mean = float((self.counts * self.sums).sum()) / total
        error = math.sqrt((self.counts * (self.sums - mean * self.sizes) ** 2).sum()) / total
        left = max(mean - error * math.sqrt(-2 * math.log(tail)), 0.0)
        if self.p_value(left) > tail:
            return 0.0, left
        return (left, mean) if self.p_value(mean) > tail else (mean, 1.0)


@lru_cache(maxsize=4096)
def _remembered_root(sums: bytes, sizes: bytes, counts: bytes, tail: float) -> float:
    """One report asks for the same tally of scores by skill, by version and for trust."""
    return Clusters(np.frombuffer(sums), np.frombuffer(sizes), np.frombuffer(counts)).root(tail)
