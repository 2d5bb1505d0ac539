"""Group any number of notes, from scratch or by adding new ones to settled groups."""

from collections import Counter

import numpy as np

from afterword.learning.patterns.grouping.dense_clusters import MIN_CROWD, belonging, find_crowds
from afterword.learning.patterns.grouping.linkage import FARTHEST, blocks, link, nearest
from afterword.learning.patterns.grouping.types import Group, Rows, Space, Vectors, rows_by_label

# The most notes that are compared pair by pair, which takes about 60 MB.
BLOCK = 1500


def group(vectors: Vectors, runs: Rows, space: Space, block: int = BLOCK) -> list[Group]:
    """Put each row in one group. `runs` says how many runs stand behind each row.

    A crowd is first folded into one point, so that a trouble counts once in the surroundings of
    others, however often it is told.
    """
    if not len(vectors):
        return []
    is_cut = len(vectors) > block
    points = _fold_sampled_crowds(vectors, space, block) if is_cut else _fold([], len(vectors))
    groups = []
    for part in blocks(_centres(vectors, points), block):
        local = [points[index] for index in part]
        # A whole block has no outside to stand apart from, and the sample has judged its like.
        largest = block // 4 if len(points) > block else None
        crowds = find_crowds(_centres(vectors, local), space, largest)
        local = [_rows_of(local, indices) for indices in _fold(crowds, len(local))]
        behind = np.array([runs[rows].sum() for rows in local])
        for found in link(_centres(vectors, local), behind, space):
            groups.append(Group(_rows_of(local, found.rows), found.doubtful))
    return groups


def extend(vectors: Vectors, runs: Rows, settled: list[Group], space: Space) -> list[Group]:
    """Place the rows that no settled group holds, by grouping them with their neighbours only.

    A settled group can gain rows, but is neither split nor merged.
    """
    labels = np.full(len(vectors), -1)
    for label, old in enumerate(settled):
        labels[old.rows] = label
    doubts = [old.doubtful for old in settled]
    new = np.flatnonzero(labels < 0)
    large = [label for label, old in enumerate(settled) if len(old.rows) >= MIN_CROWD]
    homes = _homes([vectors[settled[label].rows] for label in large], vectors[new])
    labels[new] = np.array([*large, -1])[homes]
    if len(new := np.flatnonzero(labels < 0)):
        near = np.union1d(new, nearest(vectors[new], vectors, 2 * FARTHEST)[0])
        for found in group(vectors[near], runs[near], space):
            rows = near[found.rows]
            if not len(arrivals := rows[labels[rows] < 0]):
                continue
            hosts = Counter(labels[rows][labels[rows] >= 0].tolist())
            label = hosts.most_common(1)[0][0] if hosts else len(doubts)
            if not hosts:
                doubts.append(found.doubtful)
            elif len(settled[label].rows) < MIN_CROWD:
                doubts[label] = found.doubtful
            labels[arrivals] = label
    return [Group(rows, doubts[labels[rows[0]]]) for rows in rows_by_label(labels)]


def _fold_sampled_crowds(vectors: Vectors, space: Space, block: int) -> list[Rows]:
    """Crowds that could overflow a block, found in a sample and filled from all rows."""
    sample = vectors[np.random.default_rng(0).choice(len(vectors), block, replace=False)]
    crowds = [sample[rows] for rows in find_crowds(sample, space)]
    homes = _homes(crowds, vectors)
    return _fold([rows for rows in rows_by_label(homes) if homes[rows[0]] >= 0], len(vectors))


def _homes(crowds: list[Vectors], vectors: Vectors) -> Rows:
    """The crowd in which each vector lies, or -1."""
    homes = np.full(len(vectors), -1)
    best = np.zeros(len(vectors), dtype=np.float32)
    for index, crowd in enumerate(crowds):
        depth = belonging(crowd, vectors)
        homes[depth > best] = index
        best = np.maximum(best, depth)
    return homes


def _fold(crowds: list[Rows], count: int) -> list[Rows]:
    """The crowds, and each other row by itself."""
    is_free = np.ones(count, dtype=bool)
    for crowd in crowds:
        is_free[crowd] = False
    return [*crowds, *np.flatnonzero(is_free)[:, None]]


def _rows_of(points: list[Rows], indices: Rows) -> Rows:
    return np.sort(np.concatenate([points[index] for index in indices]))


def _centres(vectors: Vectors, points: list[Rows]) -> Vectors:
    """Means, not rescaled: the product of two is the mean similarity of their notes."""
    centres = vectors[[rows[0] for rows in points]]
    for index, rows in enumerate(points):
        if len(rows) > 1:
            centres[index] = vectors[rows].mean(axis=0)
    return centres
