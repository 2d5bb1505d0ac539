"""Learn from the agents' own transcripts of this project. They are read in place, and not kept."""

import math
import os
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from afterword.checks.observing.observation import Observation
from afterword.checks.observing.observer import Observer
from afterword.checks.observing.refusals import from_refusal
from afterword.core.clock import parse_iso
from afterword.core.step import CALL, PROMPT, REPLY
from afterword.core.text import count, printable
from afterword.guidance.reply import Issue
from afterword.hook.observe import facts, pointer
from afterword.hook.session import run_id
from afterword.hosts import load_host
from afterword.hosts.transcript import load_reader, readable_hosts
from afterword.intake.transcripts.find import (
    Mark,
    Transcript,
    file_key,
    find_transcripts,
    host_key,
    open_reader,
)
from afterword.intake.transcripts.history import History
from afterword.store import events, identities, runs, signals
from afterword.store.database import BATCH
from afterword.store.project import Project
from afterword.store.run import Event

# In a file that has grown, this much of the old part gives the new part its context.
LOOK_BACK = 2**18
_MAX_TASKS = 50


def read_history(project: Project) -> History:
    """Say what will be read, then read it. The caller has collected the journal."""
    store = project.store
    unreadable: list[str] = []
    found = find_transcripts(project.places, signals.stamps(store), unreadable)
    project.progress.notice(announcement(found))
    done = History(transcripts=Counter(transcript.host for transcript in found))
    for path in unreadable:
        cause = f"{printable(path, 300)} is damaged, or not JSON, so it was passed over."
        done.issues.append(Issue("unreadable", cause))
    due = [transcript for transcript in found if transcript.head]
    sessions = _Sessions(project)
    total = math.ceil(sum(transcript.unread for transcript in due) / 1e6)
    batch: list[Event] = []
    marks: dict[str, str] = {}
    for transcript in due:
        project.progress.step("Reading transcripts, in MB", done.bytes // 10**6, total)
        try:
            reading = _Reading(transcript)
            for observation, line, stamp in reading.observations():
                if event := sessions.event(reading, observation, line, stamp):
                    batch.append(event)
        except OSError as error:
            cause = f"Cannot read {printable(transcript.path, 300)}: {error.strerror}."
            done.issues.append(Issue("unreadable", cause))
            continue
        marks[file_key(transcript.path)] = reading.add_to(done).stamp
        marks[host_key(transcript.host)] = "read"
        if len(batch) + len(marks) >= BATCH:
            _store(project, batch, marks, done)
    _store(project, batch, marks, done)
    return done


def announcement(found: Sequence[Transcript]) -> str:
    lines = []
    for host in readable_hosts():
        if due := [t for t in found if t.host == host and t.head]:
            amount = f"{count(len(due), 'file')}, {_size(sum(t.unread for t in due))}"
            lines.append(f"  {load_host(host).title}: {amount}, in {load_reader(host).home()}")
    if lines:
        heading = "Reading this project's transcripts in place; only redacted findings are kept."
        return "\n".join([heading, *lines])
    if found:
        return f"Nothing is new in this project's {count(len(found), 'transcript')}."
    homes = ", ".join(load_reader(host).home() for host in readable_hosts())
    return f"No transcript of this project is in {homes}."


class _Reading:
    """One pass over the new part of one file."""

    def __init__(self, transcript: Transcript) -> None:
        assert transcript.head is not None
        self.transcript, self.head = transcript, transcript.head
        start = max(0, transcript.mark.offset - LOOK_BACK)
        self.reader = open_reader(transcript.host, transcript.path, start)
        self.observer = Observer(transcript.root, joins_late=self.reader.offset > 0)

    def observations(self) -> Iterator[tuple[Observation, int, Any]]:
        """Each with its line and its record's time."""
        mark, reader, observer = self.transcript.mark, self.reader, self.observer
        if mark.offset:
            for _ in self._follow(mark.offset):
                pass
            reader.offset, reader.line = mark.offset, mark.line
            reader.records = reader.unknown = reader.damaged = reader.unfinished = 0
            observer.task, observer.has_committed = mark.task, bool(mark.has_committed)
        yield from self._follow(self.transcript.size)

    def add_to(self, done: History) -> Mark:
        reader, observer, transcript = self.reader, self.observer, self.transcript
        done.files += 1
        done.bytes += reader.offset - transcript.mark.offset
        done.records += reader.records
        done.unknown += reader.unknown
        done.damaged += reader.damaged
        done.unfinished += reader.unfinished
        size = max(transcript.size, reader.offset)
        return Mark(size, reader.offset, reader.line, observer.task, int(observer.has_committed))

    def _follow(self, end: int) -> Iterator[tuple[Observation, int, Any]]:
        reader, observer, is_main = self.reader, self.observer, not self.head.is_subagent
        reply: tuple[str, int, Any] | None = None  # it is a final message if no call follows it
        for step in reader.steps(end):
            found: list[Observation] = []
            if step.call:
                reply = None
                if step.kind == CALL:
                    found = observer.call(step.call)
                else:
                    found = from_refusal(step.call, step.text, observer.root)
            elif is_main and step.kind == REPLY:
                reply = (step.text, reader.line, reader.stamp)
            elif is_main:
                yield from self._claims(reply)
                reply = None
                found = observer.prompt(step.text) if step.kind == PROMPT else []
            for observation in found:
                yield observation, reader.line, reader.stamp
        yield from self._claims(reply)

    def _claims(self, reply: tuple[str, int, Any] | None) -> list[tuple[Observation, int, Any]]:
        found = self.observer.final_message(reply[0]) if reply else []
        return [(observation, reply[1], reply[2]) for observation in found if reply]


class _Sessions:
    """Gives an observation its run: the hook's own, in a session that the hook saw."""

    def __init__(self, project: Project) -> None:
        self._store = store = project.store
        self._live = {
            event.facts.get("key")
            for event in events.events(store, kinds=["observation"])
            if not event.facts.get("from_history")
        }
        self._began: dict[tuple[Any, Any], list[Event]] = defaultdict(list)
        for event in events.events(store, kinds=["run"]):
            if "session" in event.facts:
                self._began[event.facts.get("host"), event.facts["session"]].append(event)
        self._has_forgotten = identities.has_forgotten(store)

    def event(self, reading: _Reading, found: Observation, line: int, stamp: Any) -> Event | None:
        host, path, session = reading.transcript.host, reading.transcript.path, reading.head.session
        told = facts(host, session, found, pointer(host, session, path, line))
        if told["key"] in self._live or self._is_forgotten(host, session):
            return None
        try:
            at = parse_iso(stamp)
        except (ValueError, AttributeError, OverflowError):
            at = os.path.getmtime(path)
        run: str | None = run_id(host, session, reading.observer.task)
        if began := self._began.get((host, session)):
            run = began[max(0, bisect_right(began, at, key=lambda event: event.at) - 1)].run_id
        return Event("observation", run, at, told | {"from_history": True})

    def _is_forgotten(self, host: str, session: str) -> bool:
        """A forgotten run's bounds are gone with it, so its whole session is left alone."""
        if not self._has_forgotten:
            return False
        ids = [run_id(host, session, task + 1) for task in range(_MAX_TASKS)]
        with self._store.read() as connection:
            return bool(identities.forgotten_among(self._store, connection, ids))


def _store(project: Project, batch: list[Event], marks: dict[str, str], done: History) -> None:
    """What was found, and how far that got, in one transaction."""
    store = project.store
    with store.write() as connection:
        done.observations.update(note.field for note in runs.observe(store, connection, batch))
        signals.remember(store, connection, marks)
    batch.clear()
    marks.clear()


def _size(number: int) -> str:
    return f"{number / 1e6:,.1f} MB" if number >= 100_000 else f"{math.ceil(number / 1e3)} kB"
