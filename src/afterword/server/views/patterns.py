"""A window's patterns, from the placements that the last grouping stored."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from afterword.learning.lessons.inventory import lesson_traces
from afterword.learning.lessons.trial_records import latest_verdicts
from afterword.learning.lessons.verify import with_results
from afterword.learning.patterns import store as patterns
from afterword.learning.patterns.assess import (
    assess,
    by_attention,
    is_worth_reporting,
    registered,
    unreported,
)
from afterword.learning.patterns.dismissals import load_decisions
from afterword.learning.patterns.grouping.naming import PREFIX, founding_id
from afterword.learning.patterns.model import SELF_REPORT, LessonRecord, Pattern
from afterword.learning.patterns.registry import Entry
from afterword.learning.patterns.store import placements_of, verifications
from afterword.learning.patterns.verification import Verification
from afterword.learning.patterns.wordings import Reports, gather
from afterword.store import runs, windowed
from afterword.store.database import Store
from afterword.store.project import Project
from afterword.store.run import Note, Run
from afterword.store.window import Window

MOST_OBSERVED = 5_000


@dataclass(frozen=True, slots=True)
class Placed:
    """`waiting` counts the wordings that are not grouped yet. Each stands alone meanwhile."""

    patterns: list[Pattern]
    waiting: int


def place_notes(
    project: Project,
    window: Window,
    runs_of: Callable[[Iterable[str]], dict[str, Run]],
    regroup: Callable[[], None],
) -> Placed:
    store, decisions = project.store, load_decisions(project.places)
    notes, now = _older_observations(store, window) + runs.notes(store, window.since), time.time()
    told = gather(notes, decisions.taken_out if decisions else ())
    placed = placements_of(store, told)
    if len(placed) < len(told):
        regroup()
        placed = placements_of(store, told)
    members: dict[str, list[Reports]] = defaultdict(list)
    for key, reports in told.items():
        members[placed[key].pattern_id if key in placed else founding_id(key)].append(reports)

    by_id, entries = runs_of(note.run_id for note in notes), patterns.entries(store)
    found = []
    for name, wordings in members.items():
        evidence = sorted(
            (e for w in wordings for e in w.evidence(by_id, window)), key=lambda e: e.at
        )
        fits = {w.text: placed[w.key].fit if w.key in placed else 0.0 for w in wordings}
        first = placed.get(wordings[0].key)
        doubtful = first is not None and first.doubt in ("open", "upheld")
        pattern = assess(name, evidence, fits, doubtful, window.label)
        found.append(registered(pattern, entries[name]) if name in entries else pattern)
    verified = verifications(store)
    traces = lesson_traces(project) if any(e.is_fixed for e in entries.values()) else []
    trials = latest_verdicts(project, traces)
    for name, entry in entries.items():
        if name not in members and _is_current(entry, verified.get(name), window):
            trace = next((trace for trace in traces if trace.id == name), None)
            found.append(_without_runs(project, entry, trace, window))
    found = [with_results(project, p, verified.get(p.id), trials.get(p.id), now) for p in found]
    return Placed(sorted(found, key=by_attention), len(told) - len(placed))


def is_listed(pattern: Pattern) -> bool:
    """Registered, or close to it. A lone note is neither."""
    return pattern.detected_at is not None or is_worth_reporting(pattern)


def _older_observations(store: Store, window: Window) -> list[Note]:
    """A window that nobody asked for leaves out no observation for its age."""
    if not window.automatic or window.since is None:
        return []
    theirs = runs.notes(store, run_ids=windowed.observed_runs(store, window.since, MOST_OBSERVED))
    return [note for note in theirs if note.basis != SELF_REPORT and not window.holds(note.at)]


def _is_current(entry: Entry, done: Verification | None, window: Window) -> bool:
    if entry.successor or not entry.id.startswith(PREFIX):
        return False
    if done and (done.is_reopened or done.retire):
        return True
    is_closed = entry.state in ("resolved", "wont-fix")
    return window.holds(entry.changed_at) if is_closed else entry.is_fixed


def _without_runs(
    project: Project, entry: Entry, trace: LessonRecord | None, window: Window
) -> Pattern:
    summary = trace.summary if trace else _as_registered(project, entry)
    return registered(unreported(entry.id, entry.field, summary, trace, window.label), entry)


def _as_registered(project: Project, entry: Entry) -> str:
    """The registry holds no text, but the signal that told of the entry does."""
    for at in (entry.detected_at, entry.changed_at):
        for signal in windowed.reviews_around(project.store, at):
            match signal.get("registry_entry_id"), signal.get("observation", "recurring_patterns"):
                case entry.id, [{"pattern": str(summary)}, *_]:
                    return summary
    return f"Pattern {entry.id}"
