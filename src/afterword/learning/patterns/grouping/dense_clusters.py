"""Troubles that are told in so many wordings that they are their own surroundings.

Local scaling would cut such a trouble into pieces. It shows instead as a crowd: a branch of the
tree whose notes are much nearer to each other than to the surroundings that lie outside it.
"""

import numpy as np

from afterword.learning.patterns.grouping.linkage import FARTHEST, is_stray, surroundings, tree
from afterword.learning.patterns.grouping.types import Rows, Space, Vectors

MIN_CROWD = FARTHEST
MIN_FIELD = 4 * MIN_CROWD
# How many times as similar as their surroundings a crowd's notes must be.
TO_STAND_APART = 1.5
_PROBES = 32


def find_crowds(vectors: Vectors, space: Space, largest: int | None = None) -> list[Rows]:
    """The largest branches that stand apart, of at most `largest` rows."""
    count = len(vectors)
    if count < MIN_CROWD:
        return []
    similarity = vectors @ vectors.T
    rows = [np.array([row]) for row in range(count)]
    cohesion = [0.0] * count
    candidates = []
    for left, right, height, _ in tree(1 - similarity):
        a, b, between = int(left), int(right), 1 - height
        if between < space.floor:
            break
        members = np.concatenate([rows[a], rows[b]])
        pairs = [len(rows[a]) * (len(rows[a]) - 1), len(rows[b]) * (len(rows[b]) - 1)]
        inside = np.average(
            [cohesion[a], cohesion[b], between], weights=[*pairs, 2 * len(rows[a]) * len(rows[b])]
        )
        core = cohesion[a if len(rows[a]) > len(rows[b]) else b]
        rows.append(members)
        cohesion.append(float(inside))
        fits = MIN_CROWD <= len(members) <= (largest or count)
        if fits and inside >= space.same and not is_stray(between, core, space):
            candidates.append(len(rows) - 1)

    crowds = []
    is_taken = np.zeros(count, dtype=bool)
    for node in reversed(candidates):
        members = rows[node]
        if not is_taken[members[0]] and _stands_apart(members, cohesion[node], similarity, space):
            crowds.append(members)
            is_taken[members] = True
    return crowds


def belonging(crowd: Vectors, others: Vectors) -> Vectors:
    """How far each of `others` lies within a crowd: above 0 is as near as its outer members."""
    total = crowd.sum(axis=0)
    fits = (crowd @ total - 1) / (len(crowd) - 1)
    edge = max(fits.min(), fits.mean() - 3 * fits.std())
    return np.asarray(others @ total / len(crowd) - edge + 0.02)


def _stands_apart(members: Rows, inside: float, similarity: Vectors, space: Space) -> bool:
    probes = members[:: max(1, len(members) // _PROBES)]
    outside = float(surroundings(np.delete(similarity[probes], members, axis=1), space).mean())
    if inside < min(outside * TO_STAND_APART, (1 + outside) / 2):
        return False
    if len(members) < MIN_FIELD:
        return True
    # A narrow field of many troubles stands apart too. There a note has a few close neighbours,
    # and then its surroundings are hardly nearer than the rest of the field.
    within = np.sort(similarity[np.ix_(probes, members)], axis=1)[:, :-1]
    around = float(surroundings(within, space).mean())
    return around - inside >= (float(within[:, -1].mean()) - around) / 2
