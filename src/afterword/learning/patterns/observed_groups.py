"""Group observations, and join to them the notes that tell the same trouble.

Observations are not grouped as notes are. Those of one kind share a form of words, so two unrelated
commands would look alike, and a correction is too short for its meaning alone to place it.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from afterword.checks.observing.observation import FALSE_CLAIM
from afterword.learning.patterns.grouping.naming import name_groups
from afterword.learning.patterns.grouping.placement import BY_WORDS, weight_of
from afterword.learning.patterns.grouping.types import MODEL, WORDS, Placement, Space, Vectors, unit
from afterword.learning.patterns.observed import subject, tells_of_claim
from afterword.learning.patterns.wordings import Reports

MAX_COMPARED = 50
MAX_CANDIDATES = 8


def place_observed(
    wordings: Mapping[str, Reports],
    vectors: Vectors,
    method: str,
    notes: Mapping[str, Placement],
    earlier: Mapping[str, str],
    registered: Collection[str],
    fixed: Collection[str],
) -> dict[str, Placement]:
    """Place every wording, given where the `notes` went. `earlier` has the ids that they had."""
    keys, told = list(wordings), list(wordings.values())
    space = WORDS if method == BY_WORDS else MODEL
    subjects = [subject(reports.text) for reports in told]
    groups = [[row] for row, reports in enumerate(told) if reports.topic]
    said = [row for row, key in enumerate(keys) if key not in notes and not told[row].topic]
    reported: dict[str, list[int]] = defaultdict(list)
    for row, key in enumerate(keys):
        if key in notes:
            reported[notes[key].pattern_id].append(row)

    for guests in (_corrections(said, vectors, subjects, space), list(reported.values())):
        hosts = groups[:]
        centres = unit(np.array([vectors[rows].mean(axis=0) for rows in hosts])) if hosts else None
        for rows in guests:
            is_doubtful = keys[rows[0]] in notes and notes[keys[rows[0]]].doubt == "open"
            if centres is not None and not is_doubtful:
                near = centres @ unit(vectors[rows].mean(axis=0))
                host = hosts[int(near.argmax())]
                # A lesson's own words, which no run said, may quote an observation's form.
                enough = space.same if any(told[row].notes for row in rows) else space.near_copy
                shared = (subjects[row] & subjects[host[0]] for row in rows[:MAX_COMPARED])
                texts = [told[row].text for row in rows[:MAX_COMPARED]]
                if near.max() >= enough and any(shared) and _admits(told[host[0]], texts):
                    host += rows
                    continue
            groups.append(rows)

    ids = name_groups([[keys[row] for row in rows] for rows in groups], earlier, registered, fixed)
    placed = {}
    for rows in groups:
        is_of_notes = keys[rows[0]] in notes
        fits = vectors[rows] @ unit(vectors[rows].mean(axis=0))
        for row, fit in zip(rows, fits.tolist(), strict=True):
            old = notes.get(key := keys[row])
            placed[key] = Placement(
                ids[key],
                old.doubt if old and is_of_notes else "none",
                fit=old.fit if old and is_of_notes else round(fit, 3),
                weight=weight_of(told[row].runs),
                method=old.method if old else method,
                provisional=bool(old and old.provisional),
            )
    return placed


def _admits(host: Reports, texts: Sequence[str]) -> bool:
    """A false claim is worded in general terms, so any trouble with tests lies near it."""
    if not host.notes or host.notes[0].field != FALSE_CLAIM:
        return True
    return sum(tells_of_claim(text, host.text) for text in texts) * 2 >= len(texts)


def _corrections(
    rows: Sequence[int], vectors: Vectors, subjects: Sequence[set[str]], space: Space
) -> list[list[int]]:
    """Each joins the nearest group with most of whose members it shares its subject.

    "Don't edit the tests" and "run the tests" are near in meaning, so one word in common is enough
    only between two that are very near.
    """
    very_near = (space.same + space.near_copy) / 2

    def shares(one: set[str], other: set[str], similarity: float) -> bool:
        needed = 0 if similarity >= very_near else min(len(one), len(other)) / 2
        return len(one & other) > needed

    groups: list[list[int]] = []
    by_word: dict[str, set[int]] = defaultdict(set)
    for row in rows:
        best, nearest = len(groups), space.sure
        related = sorted(set().union(*(by_word[word] for word in subjects[row])))
        founders = vectors[[groups[index][0] for index in related]] @ vectors[row]
        for index in (related[place] for place in np.argsort(-founders)[:MAX_CANDIDATES]):
            members = groups[index][:MAX_COMPARED]
            each = (vectors[members] @ vectors[row]).tolist()
            pairs = zip(members, each, strict=True)
            sharing = sum(shares(subjects[row], subjects[other], near) for other, near in pairs)
            similarity = sum(each) / len(each)
            if sharing * 2 > len(members) and similarity >= nearest:
                best, nearest = index, similarity
        if best == len(groups):
            groups.append([])
        groups[best].append(row)
        for word in subjects[row]:
            by_word[word].add(best)
    return groups
