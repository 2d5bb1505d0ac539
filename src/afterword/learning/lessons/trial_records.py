"""The trials that this machine ran, in `.afterword/trials/`, and each pattern's latest verdict."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from afterword.core.errors import AfterwordError, newer_format
from afterword.core.files import replace_file
from afterword.core.text import read_text
from afterword.core.to_json import to_json
from afterword.learning.lessons.lesson import Lesson
from afterword.learning.lessons.proposal import Proposal
from afterword.learning.lessons.trial_section import Record, section, with_section
from afterword.learning.patterns.model import LessonRecord
from afterword.learning.patterns.verdict import Verdict, wording_of
from afterword.store.project import Project

FORMAT = 1


@dataclass(frozen=True, slots=True)
class History:
    """One pattern's trials, oldest first. `begun` has the commit of each that is unfinished.

    `repeats` counts the reruns since the last record that gave its results again.
    """

    records: tuple[Record, ...] = ()
    begun: dict[str, str] = field(default_factory=dict)
    repeats: int = 0


def trial_file(project: Project, name: str) -> Path:
    return Path(project.places.state, "trials", name)


def certificate_file(project: Project, verdict: Verdict) -> Path:
    return trial_file(project, f"certificate-{verdict.measurement[:12]}.md")


def load_history(project: Project, pattern_id: str) -> History:
    path = trial_file(project, f"{pattern_id}.json")
    if not path.exists():
        return History()
    try:
        data = json.loads(read_text(path))
        if data["format"] > FORMAT:
            raise newer_format(f"{path} has a newer format.")
        records = tuple(map(Record.from_json, data["records"]))
        return History(records, dict(data["begun"]), int(data.get("repeats", 0)))
    except (ValueError, KeyError, TypeError) as error:
        raise AfterwordError(
            "bad_trial_record", f"{path} is damaged.", "Delete it; the measurements are kept."
        ) from error


def save_history(project: Project, pattern_id: str, history: History) -> None:
    project.places.make_state()
    data = json.dumps({"format": FORMAT, **to_json(history)}, indent=1)
    replace_file(trial_file(project, f"{pattern_id}.json"), data.encode())


def latest_verdicts(project: Project, traces: Iterable[LessonRecord]) -> dict[str, Verdict]:
    """A verdict is of one wording, so a lesson that was reworded since has none."""
    lessons = {trace.id: trace for trace in reversed(list(traces))}
    found = {}
    for name in {*lessons, *(path.stem for path in trial_file(project, "").glob("*.json"))}:
        records, trace = _readable(project, name), lessons.get(name)
        if trace and (verdict := _verdict(records, trace.text, trace.trial)):
            found[name] = verdict
        elif records and not trace:
            found[name] = records[-1].verdict
    return found


def tried_lesson(project: Project, pattern_id: str) -> Lesson | None:
    """The lesson to propose, if one was tried before it was proposed and did no harm."""
    records = _readable(project, pattern_id)
    return records[-1].lesson if records and records[-1].verdict.verdict != "harmed" else None


def trial_markdown(project: Project, lesson: Lesson) -> str:
    records = _readable(project, lesson.id)
    if (verdict := _verdict(records, lesson.text, lesson.trial)) is None:
        return ""
    record = next((r for r in records if r.verdict == verdict), None)
    earlier = [r.verdict for r in records if r.verdict.attempt < verdict.attempt]
    return section(verdict, record, earlier)


def with_trial(project: Project, proposal: Proposal) -> Proposal:
    if not (text := proposal.lesson and trial_markdown(project, proposal.lesson)):
        return proposal
    return replace(
        proposal, text=replace(proposal.text, body=with_section(proposal.text.body, text))
    )


def certificate_markdown(project: Project, pattern_id: str) -> str | None:
    """For a forge, so without the exact time and cost, and the traces with the agent's output."""
    records = _readable(project, pattern_id)
    path = certificate_file(project, records[-1].verdict) if records else None
    if not path or not path.exists():
        return None
    head, _, traces = read_text(path).partition("\n## Trials\n")
    _, mark, tail = traces.rpartition("\n## Validity\n")  # the first section after the traces
    sections = (head + (mark + tail if mark else "")).split("\n## ")
    return "\n## ".join(part for part in sections if not part.startswith("Time and cost\n"))


def _verdict(records: Iterable[Record], text: str, token: str) -> Verdict | None:
    known = [r.verdict for r in records if r.verdict.wording == wording_of(text)]
    known += filter(None, [Verdict.of(text, token)])
    return max(known, key=lambda verdict: verdict.attempt, default=None)


def _readable(project: Project, pattern_id: str) -> tuple[Record, ...]:
    """A damaged file is reported by the next trial, and stops no review."""
    try:
        return load_history(project, pattern_id).records
    except AfterwordError as error:
        if error.code == "newer_format":
            raise
        return ()
