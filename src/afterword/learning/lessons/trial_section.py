"""What a pull request says of its lesson's trial. It is short, as a forge's limit on a body is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from afterword.core.estimate import Estimate
from afterword.core.sanitize import neutralise
from afterword.core.text import count
from afterword.learning.lessons.lesson import Lesson
from afterword.learning.patterns.verdict import OPENINGS, Verdict, with_standing

Result = Literal["passed", "failed", "could_not_check"]
Change = Literal["gained", "lost", "same", "could_not_check"]


@dataclass(frozen=True, slots=True)
class TaskResult:
    """`note` says why it could not be checked, or how the agent broke off.

    With repetitions, a side has passed if all its runs did, and `passes` counts each side's.
    """

    id: str
    before: Result
    after: Result
    cluster: str | None = None
    note: str = ""
    passes: tuple[int, int] | None = None

    @property
    def counts(self) -> tuple[int, int]:
        return self.passes or (int(self.before == "passed"), int(self.after == "passed"))

    @property
    def change(self) -> Change:
        if "could_not_check" in (self.before, self.after):
            return "could_not_check"
        before, after = self.counts
        return "same" if before == after else "gained" if after > before else "lost"

    def as_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in (*self.__slots__, "change")}

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> "TaskResult":
        passes = (row["passes"][0], row["passes"][1]) if row.get("passes") else None
        return cls(row["id"], row["before"], row["after"], row["cluster"], row["note"], passes)


HEADING = "## The trial"
MOST_NAMED = 5
MOST_EARLIER = 3

_UNTRIED = "**Unproven.** "


@dataclass(frozen=True, slots=True)
class Shortfall:
    """With `tasks` more, a new trial would very likely show a true difference of `difference`."""

    tasks: int
    difference: float


@dataclass(frozen=True, slots=True)
class BookVerdict:
    """The answer for these tasks only. The lesson's own verdict never rests on it."""

    verdict: Literal["better", "worse", "unproven"]
    p_value: float | None

    @property
    def sentence(self) -> str:
        basis = "repetitions were identical" if self.p_value is None else f"p = {self.p_value:.2g}"
        return f"On this book: {self.verdict} ({basis}), which says nothing of other tasks."


@dataclass(frozen=True, slots=True)
class Saving:
    """Of the metric that was declared before the trial. `difference` is the amount saved in a run,
    and `fewer` needs as many runs to pass as before."""

    metric: str
    verdict: Literal["fewer", "more", "unproven"]
    difference: Estimate

    @property
    def sentence(self) -> str:
        name = self.metric.replace("_", " ")
        word = {"fewer": "saved, at no less success", "more": "rose", "unproven": "no saving shown"}
        return (
            f"Declared beforehand, {name}: {word[self.verdict]}. "
            f"Saved in a run: {self.difference:+,.4g} (approximate)."
        )


@dataclass(frozen=True, slots=True)
class Record:
    """`key` stands for all that was tried: the same key again is the same trial.

    `lesson` carries the verdict, and `status` is that of its certificate.
    """

    key: str
    lesson: Lesson
    verdict: Verdict
    level: float
    results: tuple[TaskResult, ...]
    shortfall: Shortfall | None
    agent: str
    book: str
    commit: str
    finished: str
    status: str
    repetitions: int = 1
    on_this_book: BookVerdict | None = None
    saving: Saving | None = None

    @property
    def other_results(self) -> list[str]:
        return [result.sentence for result in (self.on_this_book, self.saving) if result]

    def ids(self, change: Change) -> list[str]:
        return [result.id for result in self.results if result.change == change]

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Record":
        verdict = data["verdict"] | {"difference": Estimate(**data["verdict"]["difference"])}
        book, saving = data.get("on_this_book"), data.get("saving")
        typed: dict[str, Any] = {
            "lesson": Lesson(**data["lesson"]),
            "verdict": Verdict(**verdict),
            "results": tuple(map(TaskResult.from_json, data["results"])),
            "shortfall": data["shortfall"] and Shortfall(**data["shortfall"]),
            "on_this_book": book and BookVerdict(**book),
            "saving": saving
            and Saving(**saving | {"difference": Estimate(**saving["difference"])}),
        }
        return cls(**data | typed)


def section(verdict: Verdict, record: Record | None = None, earlier: Sequence[Verdict] = ()) -> str:
    """With no `record`, as on a machine that did not run the trial, it has the marker's facts."""
    level = f"{record.level * 100:.4g}% " if record else ""
    facts = [f"Difference in success: {verdict.difference:+.0%} ({level}exact paired interval)"]
    certificate = [f"Measurement: `{verdict.measurement}`"]
    if record:
        facts += [
            f"{label}: {_named(ids)}"
            for label, ids in (
                ("Gained", record.ids("gained")),
                ("Lost", record.ids("lost")),
                ("Could not check, and left out", record.ids("could_not_check")),
            )
            if ids
        ]
        facts += record.other_results
        facts += [what_would_settle(record.shortfall)] if record.shortfall else []
        certificate += [
            f"Status: `{record.status}`, {record.finished}",
            f"Agent: {neutralise(record.agent, 80)}",
            f"Book: {neutralise(record.book, 80)}; repository at `{record.commit[:12]}`",
        ]
    if verdict.attempt > 1:
        some = "".join(f"; {v.verdict}, {v.counts}" for v in earlier[-MOST_EARLIER:])
        facts.append(f"Trial {verdict.attempt} of this pattern, so held to a stricter level{some}")
    certificate.append(
        f"It holds for this agent, this wording and tasks like these "
        f"({count(verdict.difference.units, 'independent unit')})."
    )
    headline = f"**{verdict.sentence}** Verdict: `{verdict.verdict}`."
    return "\n\n".join([HEADING, headline, _list(facts), "### Certificate", _list(certificate)])


def with_section(body: str, text: str) -> str:
    """The section takes the place of the paragraph which says that no trial has been run."""
    kept = body.partition(f"\n\n{HEADING}\n")[0].rstrip("\n").split("\n\n")
    return "\n\n".join([*(part for part in kept if not part.startswith(_UNTRIED)), text]) + "\n"


def what_would_settle(shortfall: Shortfall) -> str:
    return (
        f"About {count(shortfall.tasks, 'more task')} would settle it in a new trial, if the true "
        f"difference is {shortfall.difference * 100:+.0f} points."
    )


def _named(ids: Sequence[str]) -> str:
    rest = f" and {len(ids) - MOST_NAMED:,} more" if len(ids) > MOST_NAMED else ""
    return ", ".join(neutralise(name, 30) for name in ids[:MOST_NAMED]) + rest


def _list(items: Sequence[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def unmarked(lesson: Lesson) -> Lesson:
    """As it is tried: an earlier verdict must not sway the agent in the next trial."""
    return replace(lesson, text=with_standing(lesson.text, "Unproven"), trial="")


def marked(lesson: Lesson, verdict: Verdict) -> Lesson:
    helped = verdict.verdict == "helped"
    standing = f"{OPENINGS['helped']} ({verdict.counts})" if helped else "Unproven"
    return replace(lesson, text=with_standing(lesson.text, standing), trial=verdict.token)
