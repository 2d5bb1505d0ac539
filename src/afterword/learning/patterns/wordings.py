"""Notes, sorted by the distinct wordings of a trouble that they hold."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from afterword.checks.observing.observation import REMEMBER
from afterword.learning.patterns.model import SELF_REPORT, Evidence
from afterword.learning.patterns.observed import gist, subject
from afterword.learning.patterns.troubles import split_troubles, trouble_key
from afterword.store.run import Note, Run
from afterword.store.window import Window

NEVER_A_TROUBLE = "what_worked"


@dataclass(slots=True)
class Reports:
    """Every note that has one wording of a trouble, or one observed `topic`, oldest first."""

    key: str
    text: str
    notes: list[Note] = field(default_factory=list)
    topic: str | None = None

    @property
    def is_observed(self) -> bool:
        return bool(self.notes) and self.notes[0].basis != SELF_REPORT

    @property
    def runs(self) -> int:
        return len({note.run_id for note in self.notes})

    def evidence(self, runs: Mapping[str, Run], window: Window) -> list[Evidence]:
        found = []
        for note in {(n.run_id, n.field): n for n in self.notes}.values():
            is_observed = note.basis != SELF_REPORT
            if window.holds(note.at) or (is_observed and window.automatic):
                # What was observed is of the project, whatever skill was in use, and has no grade.
                run = None if is_observed else runs.get(note.run_id)
                skill, quality = (run.skill, run.quality) if run else (None, None)
                told = (note.run_id, note.field, note.text if is_observed else self.text, note.at)
                name = note_id(note.run_id, self.key)
                found.append(Evidence(name, *told, skill, quality, note.basis, note.pointer))
        return found


def gather(notes: Iterable[Note], taken_out: Collection[str] = ()) -> dict[str, Reports]:
    """By key, in the order of `notes`, less the notes that a person took out."""
    found: dict[str, Reports] = {}
    parts: dict[tuple[str, bool], list[Reports]] = {}
    for note in notes:
        if note.field == NEVER_A_TROUBLE:
            continue
        said = (note.text, note.field == "improvisation")
        if note.basis != SELF_REPORT:
            said = (f"\0{note.field} {note.topic or note.text}", False)
            if said not in parts:
                parts[said] = [found.setdefault(new.key, new) for new in _observed(note)]
        elif said not in parts:
            keyed = {trouble_key(t): t for t in split_troubles(note.text, keep_deeds=said[1])}
            parts[said] = [found.setdefault(k, Reports(k, text)) for k, text in keyed.items()]
        for reports in parts[said]:
            if not taken_out or note_id(note.run_id, reports.key) not in taken_out:
                reports.notes.append(note)
    return {key: reports for key, reports in found.items() if reports.notes}


def _observed(note: Note) -> list[Reports]:
    """Each thing to remember is a topic of its own, so that none is lost in another."""
    topic = f"{REMEMBER} {note.text}" if note.field == REMEMBER else note.topic
    if topic:
        return [Reports(trouble_key(topic), note.text, topic=topic)]
    words = gist(note.text)
    return [Reports(trouble_key(f"{note.field} {words}"), words)] if subject(words) else []


def note_id(run_id: str, key: str) -> str:
    return "n-" + hashlib.sha256(f"{key}{run_id}".encode(errors="replace")).hexdigest()[:12]
