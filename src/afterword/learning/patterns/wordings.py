"""Notes, sorted by the distinct wordings of a trouble that they hold."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from afterword.learning.patterns.model import Evidence
from afterword.learning.patterns.troubles import split_troubles, trouble_key
from afterword.store.run import Note, Run
from afterword.store.window import Window

NEVER_A_TROUBLE = "what_worked"


@dataclass(slots=True)
class Reports:
    """Every note that has one wording of a trouble, oldest first."""

    key: str
    text: str
    notes: list[Note] = field(default_factory=list)

    @property
    def runs(self) -> int:
        return len({note.run_id for note in self.notes})

    def evidence(self, runs: Mapping[str, Run], window: Window) -> list[Evidence]:
        found = []
        for note in {(n.run_id, n.field): n for n in self.notes}.values():
            if window.holds(note.at):
                run = runs.get(note.run_id)
                skill, quality = (run.skill, run.outcome) if run else (None, None)
                told = (note.run_id, note.field, self.text, note.at)
                found.append(Evidence(note_id(note.run_id, self.key), *told, skill, quality))
        return found


def gather(notes: Iterable[Note], taken_out: Collection[str] = ()) -> dict[str, Reports]:
    """By key, in the order of `notes`, less the notes that a person took out."""
    found: dict[str, Reports] = {}
    parts: dict[tuple[str, bool], list[Reports]] = {}
    for note in notes:
        if note.field == NEVER_A_TROUBLE:
            continue
        said = (note.text, note.field == "improvisation")
        if said not in parts:
            keyed = {trouble_key(t): t for t in split_troubles(note.text, keep_deeds=said[1])}
            parts[said] = [found.setdefault(k, Reports(k, text)) for k, text in keyed.items()]
        for reports in parts[said]:
            if not taken_out or note_id(note.run_id, reports.key) not in taken_out:
                reports.notes.append(note)
    return {key: reports for key, reports in found.items() if reports.notes}


def note_id(run_id: str, key: str) -> str:
    return "n-" + hashlib.sha256(f"{key}{run_id}".encode(errors="replace")).hexdigest()[:12]
