"""What a pattern's runs did about their trouble, sorted by how those runs ended."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from afterword.learning.patterns.model import Pattern
from afterword.learning.patterns.troubles import split_plan, split_troubles
from afterword.learning.patterns.vectors import choose_model
from afterword.learning.patterns.vocabulary import stems
from afterword.store import runs
from afterword.store.project import Project
from afterword.store.run import Note

Embed = Callable[[Sequence[str]], NDArray[np.float32]]

GOOD, BAD = 4, 2
IMPROVISATION = "improvisation"
MAX_COMPARED, MAX_OF_A_KIND, MAX_TROUBLES = 200, 40, 20
MAX_PART_CHARACTERS = 240
# Cosines under all-MiniLM-L6-v2. A true remedy in other words can lie as low as 0.09, and half of
# all unrelated notes lie under 0.07, so only the farthest are left out.
UNRELATED, DOUBTFUL, ON_THE_SUBJECT, THE_SAME_DEED = 0.08, 0.15, 0.3, 0.5
_DOING = stems("use run ran instead")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+")


@dataclass(frozen=True, slots=True)
class Attempt:
    """A run's `improvisation` or `what_worked` note, and that run's independent grade."""

    run_id: str
    field: str
    text: str
    quality: int | None


@dataclass(frozen=True, slots=True)
class Remedy:
    """Each list has the most telling first, one text a run, in the agents' own words."""

    worked: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    untested: tuple[str, ...] = ()


def find_remedy(
    troubles: Sequence[str], attempts: Sequence[Attempt], embed: Embed | None = None
) -> Remedy:
    """Prefer what speaks of the trouble, and what several runs did alike.

    `what_worked` is mostly about other things, so it counts only where a well-graded run
    improvised nothing for this trouble and the note speaks of it. Without `embed` only words are
    compared, and no improvisation is left out: a true remedy often shares no word with its trouble.
    """
    subject = frozenset().union(*map(words, troubles[-MAX_COMPARED:]))
    meaning = _Meaning(embed, troubles) if embed else None
    fit = meaning.fit if meaning else lambda text: len(words(text) & subject)
    usable = [a for a in attempts if a.field == IMPROVISATION or _ending(a) == "good"]
    usable = [a for a in _latest(usable) if split_troubles(a.text)]  # not "None needed"
    usable = [replace(a, text=_relevant_part(a.text, fit)) for a in usable]
    chosen = [a for a in usable if a.field == IMPROVISATION]
    if meaning:
        chosen = [a for a in chosen if meaning.is_related(a, chosen) or words(a.text) & subject]
    improvised = {a.run_id for a in chosen}
    chosen += [
        a
        for a in usable
        if a.field != IMPROVISATION and a.run_id not in improvised
        if len(words(a.text) & subject) > 1 or (meaning and fit(a.text) >= ON_THE_SUBJECT)
    ]

    def ranked(ending: str) -> tuple[str, ...]:
        texts = [a.text for a in chosen if _ending(a) == ending]
        return meaning.ranked(texts) if meaning else _ranked(texts, subject)

    worked = ranked("good")
    # A run can end badly for another reason: don't warn against the very thing that we advise.
    failed = [text for text in ranked("bad") if not worked or not alike(text, worked[0])]
    return Remedy(worked, tuple(failed), ranked("unknown"))


class _Meaning:
    """How near notes are to the trouble and to each other, as cosines."""

    def __init__(self, embed: Embed, troubles: Sequence[str]) -> None:
        self.vector = cache(lambda text: embed([text])[0])
        self.trouble = np.mean([self.vector(text) for text in troubles[-MAX_TROUBLES:]], axis=0)

    def fit(self, text: str) -> float:
        return float(self.vector(text) @ self.trouble)

    def likeness(self, one: str, other: str) -> float:
        return float(self.vector(one) @ self.vector(other))

    def is_related(self, attempt: Attempt, everyone: Sequence[Attempt]) -> bool:
        """Two runs with one trouble seldom do the same thing by chance."""
        others = [other.text for other in everyone if other.run_id != attempt.run_id]
        if any(self.likeness(attempt.text, other) >= THE_SAME_DEED for other in others):
            return True
        has_rival = any(self.fit(other) >= ON_THE_SUBJECT for other in others)
        return self.fit(attempt.text) >= (DOUBTFUL if has_rival else UNRELATED)

    def ranked(self, texts: Sequence[str]) -> tuple[str, ...]:
        def weight(text: str) -> tuple[float, str]:
            same = sum(self.likeness(text, other) >= THE_SAME_DEED for other in texts)
            return -(self.fit(text) + same / len(texts)), text

        return tuple(sorted(texts, key=weight))


def _ending(attempt: Attempt) -> str:
    if attempt.quality is None or BAD < attempt.quality < GOOD:
        return "unknown"
    return "good" if attempt.quality >= GOOD else "bad"


def _latest(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Of each kind, so that many ungraded runs crowd out no graded one."""
    kinds: dict[tuple[str, str], list[Attempt]] = {}
    for attempt in attempts:
        kinds.setdefault((attempt.field, _ending(attempt)), []).append(attempt)
    return [attempt for some in kinds.values() for attempt in some[-MAX_OF_A_KIND:]]


def most_typical(texts: Sequence[str]) -> str:
    return _ranked(texts, frozenset())[0]


def words(text: str) -> frozenset[str]:
    """The stems of its words that carry meaning."""
    return frozenset(stems(text) - _DOING)


def alike(one: str, other: str) -> bool:
    first, second = words(one), words(other)
    return one == other or len(first & second) > 0.8 * len(first | second)


def _relevant_part(text: str, fit: Callable[[str], float]) -> str:
    """A short note whole; of a long one, from the sentence nearest to the trouble on."""
    if len(text) <= MAX_PART_CHARACTERS:
        return text
    sentences = _SENTENCE_END.split(text[:8_000])[:MAX_TROUBLES]
    best = max(range(len(sentences)), key=lambda n: fit(sentences[n]))
    part = sentences[best]
    for sentence in sentences[best + 1 :]:
        if len(part) + len(sentence) >= MAX_PART_CHARACTERS:
            break
        part += " " + sentence
    return part


def _ranked(texts: Sequence[str], subject: frozenset[str]) -> tuple[str, ...]:
    bags = [(text, words(text)) for text in texts[-MAX_COMPARED:]]
    uses = Counter(word for _, bag in bags for word in bag)

    def weight(entry: tuple[str, frozenset[str]]) -> tuple[float, str]:
        text, bag = entry
        shared = sum(uses[word] - 1 for word in bag) / max(1, len(bags) - 1)
        return -(shared + len(bag & subject)) / (len(bag) + 4), text

    return tuple(text for text, _ in sorted(bags, key=weight))


def remedy_for(project: Project, pattern: Pattern, *, by_meaning: bool = True) -> Remedy:
    if pattern.is_observed or not pattern.evidence:
        return Remedy()
    quality = {run.run_id: run.quality for run in runs.runs(project.store, run_ids=pattern.runs)}
    told = runs.notes(project.store, run_ids=pattern.runs)
    notes = {(n.run_id, n.field): n.text for n in told if n.field in (IMPROVISATION, "what_worked")}
    # Where the grouping picked out the part of a note that tells this trouble, that part serves.
    notes |= {(e.run_id, e.field): e.text for e in pattern.evidence if e.field == IMPROVISATION}
    attempts = [Attempt(run, field, text, quality.get(run)) for (run, field), text in notes.items()]
    if not attempts:
        return _planned(pattern, told)
    troubles = [e.text for e in pattern.evidence if e.field != IMPROVISATION]
    model = choose_model(project)[0] if by_meaning else None
    remedy = find_remedy([*troubles, pattern.summary], attempts, model.embed if model else None)
    return remedy if remedy != Remedy() else _planned(pattern, told)


def _planned(pattern: Pattern, notes: Sequence[Note]) -> Remedy:
    """What its notes mean to do next time, which nothing has confirmed."""
    own = {(item.run_id, item.field) for item in pattern.evidence}
    plans = [split_plan(note.text)[1] for note in notes if (note.run_id, note.field) in own]
    return Remedy(untested=_ranked([plan for plan in plans if plan], words(pattern.summary)))
