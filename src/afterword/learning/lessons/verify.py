"""Judge each fix by the runs since, and tell which lessons are due to be retired."""

import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from afterword.core.clock import DAY
from afterword.core.options.lessons import REST_DAYS
from afterword.learning.lessons.merge_history import History, Life
from afterword.learning.lessons.recurrence import Fix, after_removal, resting, verify, why_retire
from afterword.learning.patterns import store as stored
from afterword.learning.patterns.health import MIN_RUNS, health_id, is_ailing
from afterword.learning.patterns.model import DIMENSIONS, LessonRecord, Pattern
from afterword.learning.patterns.registry import BY_VERIFICATION, Entry
from afterword.learning.patterns.verdict import Verdict
from afterword.learning.patterns.verification import Sighting, Verification
from afterword.learning.patterns.wordings import Reports
from afterword.store import runs as stored_runs
from afterword.store.project import Project
from afterword.store.runs import skill_names

_THRESHOLD = 3


def verify_fixes(
    project: Project,
    history: History,
    entries: Mapping[str, Entry],
    traces: Sequence[LessonRecord],
    members: Mapping[str, Sequence[Reports]],
    trials: Mapping[str, Verdict],
) -> dict[str, Verification]:
    """One for each pattern whose lesson was merged, or whose issue was closed.

    It reads the runs of those patterns' skills, and no others.
    """
    known, lives = stored.verifications(project.store), history.lives()
    judge, found = _Judge(project, history, traces), {}
    for name, entry in entries.items():
        if entry.state == "wont-fix":
            continue
        notes = (note for wording in members.get(name, ()) for note in wording.notes)
        threshold = DIMENSIONS[entry.field].threshold if entry.field in DIMENSIONS else _THRESHOLD
        if life := lives.get(name):
            done = judge.lesson(life, {note.run_id for note in notes}, threshold)
            if life.removed_at is None:
                reason = why_retire(done, trials.get(name), history.gone.get(name, ()))
                done = replace(done, retire=reason)
            found[name] = done
        elif (since := _closed_at(entry, known.get(name))) is not None:
            hit = {note.run_id for note in notes}
            if name.startswith("h-"):
                hit, threshold = judge.ailing(name), MIN_RUNS
            found[name] = verify(Fix(since, since), judge.runs_like(hit), hit, threshold)
    return found


def with_results(
    project: Project,
    pattern: Pattern,
    verification: Verification | None,
    trial: Verdict | None,
    now: float,
) -> Pattern:
    if verification is None and trial is None:
        return pattern
    pattern = replace(pattern, verification=verification, trial=trial)
    return resting(pattern, now, project.settings[REST_DAYS] * DAY)


def _closed_at(entry: Entry, last: Verification | None) -> float | None:
    """When a fix that is no lesson came in, such as the closing of an issue."""
    if entry.state == "verifying" and entry.changed_by != BY_VERIFICATION:
        return entry.changed_at
    is_of_runs = last is not None and last.unit == "run"  # the others follow a lesson that is held
    return last.since if last and is_of_runs and last.standing != "retired" else None


class _Judge:
    """Reads a skill's runs once, however many lessons it has."""

    def __init__(self, project: Project, history: History, traces: Sequence[LessonRecord]) -> None:
        self.store, self.traces = project.store, traces
        self.known = {digest for version in history.versions for digest in version.hashes}
        self._names: set[str | None] | None = None
        self._runs: dict[frozenset[str | None], list[Sighting]] = {}

    def lesson(self, life: Life, hit: set[str], threshold: int) -> Verification:
        if life.removed_at is not None:
            return after_removal(life.removed_at, self.runs_like(hit), hit)
        runs = self._runs_of(self._taught(life.lesson.id))
        fix = Fix(life.merged_at, life.merged_at, life.having, self.known)
        done = verify(fix, runs, hit, threshold)
        if done.is_reopened and life.having != life.current:  # new words get a new hearing
            fix = replace(fix, current_since=life.reworded_at, having=life.current)
            return verify(fix, runs, hit, threshold)
        return done

    def ailing(self, name: str) -> set[str]:
        skills = [skill for skill in skill_names(self.store) if health_id(skill) == name]
        runs = stored_runs.runs(self.store, where=[stored.is_of_skills(skills)])
        return {run.run_id for run in runs if is_ailing(run)}

    def runs_like(self, run_ids: Collection[str]) -> list[Sighting]:
        return self._runs_of(skill_names(self.store, run_ids))

    def _taught(self, pattern_id: str) -> list[str | None]:
        """The names by which runs called the skills that hold a lesson."""
        if self._names is None:
            self._names = skill_names(self.store)
        wanted: set[str | None] = set()
        for trace in self.traces:
            if trace.id == pattern_id and trace.merged:
                folder = posixpath.basename(posixpath.dirname(trace.ref or ""))
                wanted |= {_bare(trace.skill), _bare(folder)} if trace.skill else {None}
        return [name for name in self._names if _bare(name) in wanted]

    def _runs_of(self, skills: Iterable[str | None]) -> list[Sighting]:
        if (key := frozenset(skills)) not in self._runs:
            self._runs[key] = stored.sightings(self.store, key)
        return self._runs[key]


def _bare(skill: str | None) -> str | None:
    """A host may put `/` or a plug-in's name in front."""
    return None if skill is None else skill.strip().lstrip("/").rpartition(":")[2].casefold()
