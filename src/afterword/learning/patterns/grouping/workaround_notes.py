"""A run's way around a trouble is often grouped with the trouble, and must not put it in doubt.

Such an aside adds no run to the group, but it makes the group look as if it held two troubles.
"""

from collections.abc import Sequence

import numpy as np

from afterword.learning.patterns.grouping.group import group
from afterword.learning.patterns.grouping.linkage import FARTHEST, nearest
from afterword.learning.patterns.grouping.types import Group, Rows, Space, Vectors
from afterword.learning.patterns.wordings import Reports


def sure_without_asides(
    doubted: Sequence[Group], told: Sequence[Reports], vectors: Vectors, runs: Rows, space: Space
) -> set[int]:
    """The rows of those groups that are one sure group when their asides are left out."""
    cases = [(found.rows, asides) for found in doubted if (asides := _asides(found.rows, told))]
    if not cases:
        return set()
    left_out = [row for _, asides in cases for row in asides]
    cores = [np.setdiff1d(rows, asides) for rows, asides in cases]
    rows = np.concatenate(cores)
    near = np.union1d(rows, nearest(vectors[rows], vectors, 2 * FARTHEST)[0])
    near = np.setdiff1d(near, left_out)
    homes = np.full(len(vectors), -1)
    for label, found in enumerate(group(vectors[near], runs[near], space)):
        homes[near[found.rows]] = -1 if found.doubtful else label
    return {
        row
        for (rows, _), core in zip(cases, cores, strict=True)
        if homes[core].min() == homes[core].max() >= 0
        for row in rows.tolist()
    }


def _asides(rows: Rows, told: Sequence[Reports]) -> list[int]:
    notes = {row: told[row].notes for row in rows.tolist()}
    deeds = [row for row, own in notes.items() if {n.field for n in own} == {"improvisation"}]
    troubled = {note.run_id for row in notes.keys() - deeds for note in notes[row]}
    return [row for row in deeds if all(note.run_id in troubled for note in notes[row])]
