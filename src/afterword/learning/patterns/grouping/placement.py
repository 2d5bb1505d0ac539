"""Where each distinct wording belongs, and how that is brought up to date."""

from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from afterword.learning.patterns.grouping.group import BLOCK, extend, group
from afterword.learning.patterns.grouping.linkage import CORE_RUNS
from afterword.learning.patterns.grouping.naming import name_groups
from afterword.learning.patterns.grouping.sentence_templates import frames_of
from afterword.learning.patterns.grouping.types import (
    MODEL,
    WORDS,
    Doubt,
    Group,
    Placement,
    Rows,
    Space,
    Vectors,
    rows_by_label,
    unit,
)
from afterword.learning.patterns.grouping.workaround_notes import sure_without_asides
from afterword.learning.patterns.wordings import Reports

BY_WORDS = "words"
# A large project regroups everything once this share of its wordings was only added on.
MAX_PROVISIONAL = 0.2


def weight_of(runs: int) -> int:
    return max(1, min(runs, CORE_RUNS))


def place(
    wordings: Mapping[str, Reports],
    vectors: Vectors,
    method: str,
    before: Mapping[str, Placement],
    pins: Mapping[str, str],
    registered: Collection[str],
    fixed: Collection[str],
) -> dict[str, Placement]:
    """Place each wording. They come by key, oldest first and in the vectors' order.

    `pins` are wordings that the repository itself gives to a pattern.
    """
    keys = list(wordings)
    runs = {key: reports.runs for key, reports in wordings.items()}
    counts = np.array([max(1, number) for number in runs.values()])
    space = WORDS if method == BY_WORDS else MODEL
    settled = _settled(keys, method, before)
    groups = _grouped(
        [reports.text for reports in wordings.values()], vectors, counts, settled, space
    )
    was = {key: old.pattern_id for key, old in before.items() if key in runs} | dict(pins)
    ids = name_groups([[keys[row] for row in g.rows] for g in groups], was, registered, fixed)

    doubtful = {row for found in groups if found.doubtful for row in found.rows.tolist()}
    doubted = [g for g in groups if g.doubtful]
    if settled:  # the others have had their second look
        doubted = [g for g in doubted if any(keys[row] not in before for row in g.rows)]
    doubtful -= sure_without_asides(doubted, list(wordings.values()), vectors, counts, space)
    members: dict[str, list[int]] = defaultdict(list)
    for row, key in enumerate(keys):
        members[ids[key]].append(row)
    placed: dict[str, Placement] = {}
    for pattern_id, rows in members.items():
        olds = [before.get(keys[row]) for row in rows]
        is_same = all(old and old.pattern_id == pattern_id for old in olds)
        if settled and is_same and all(_weighs_the_same(keys[row], runs, before) for row in rows):
            placed |= {keys[row]: before[keys[row]] for row in rows}
            continue
        doubt: Doubt = "none"
        if pattern_id not in fixed and not doubtful.isdisjoint(rows):
            doubt = olds[0].doubt if is_same and olds[0] and olds[0].doubt != "none" else "open"
        fits = vectors[rows] @ unit(counts[rows] @ vectors[rows]) if len(rows) > 1 else [1.0]
        for row, fit, old in zip(rows, fits, olds, strict=True):
            kept = old if settled else None
            placed[keys[row]] = Placement(
                pattern_id,
                doubt,
                fit=kept.fit if kept and is_same else round(float(fit), 3),
                weight=weight_of(runs[keys[row]]),
                method=kept.method if kept else method,
                provisional=kept.provisional if kept else bool(settled),
            )
    return placed


def _grouped(
    texts: list[str], vectors: Vectors, runs: Rows, settled: list[Group], space: Space
) -> list[Group]:
    """The wordings of one frame are grouped as one: their mean, in which the names mostly cancel.

    What is left of them is common to all troubles told of those names, so the mean is brought only
    half-way back to unit length.
    """
    labels = frames_of(texts)
    frames = rows_by_label(labels)
    points = vectors[[rows[0] for rows in frames]]
    for label, rows in enumerate(frames):
        if len(rows) > 1:
            mean = vectors[rows].mean(axis=0)
            points[label] = mean / np.sqrt(max(float(np.linalg.norm(mean)), 1e-9))
    behind = np.bincount(labels, runs).astype(np.intp)
    kept = [Group(np.unique(labels[old.rows]), old.doubtful) for old in settled]
    groups = extend(points, behind, kept, space) if kept else group(points, behind, space)
    return [
        Group(np.sort(np.concatenate([frames[label] for label in found.rows])), found.doubtful)
        for found in groups
    ]


def _weighs_the_same(key: str, runs: Mapping[str, int], before: Mapping[str, Placement]) -> bool:
    return before[key].weight == weight_of(runs[key])


def _settled(keys: list[str], method: str, before: Mapping[str, Placement]) -> list[Group]:
    """The groups to keep as they are; none if everything is to be grouped afresh."""
    known = {row: before[key] for row, key in enumerate(keys) if key in before}
    methods = {old.method for old in known.values()}
    firm = sum(not old.provisional for old in known.values())
    # Words must not tear up what the model found, on a day when the model is out of reach.
    is_standing_in = method == BY_WORDS and bool(methods - {BY_WORDS})
    is_large = len(keys) > BLOCK and firm >= len(keys) * (1 - MAX_PROVISIONAL)
    if not (is_standing_in or (is_large and methods == {method})):
        return []
    members: dict[str, list[int]] = defaultdict(list)
    for row, old in known.items():
        members[old.pattern_id].append(row)
    return [Group(np.array(rows), known[rows[0]].doubt != "none") for rows in members.values()]
