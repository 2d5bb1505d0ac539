"""A writer's part in a command: the flags, the call, and what came of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

import click

from afterword.cli.layout import faint, heading, wrap
from afterword.cli.lessons.text import lesson_lines
from afterword.core.errors import AfterwordError
from afterword.core.text import printable
from afterword.guidance.reply import Issue, Reply

if TYPE_CHECKING:
    from afterword.learning.writer.submit import Submission
    from afterword.store.project import Project

F = TypeVar("F", bound=Callable[..., Any])

budget_option = click.option(
    "--budget",
    type=click.IntRange(1),
    metavar="TOKENS",
    help="The most that a writer's prompt may take.  [default: lessons.budget]",
)


def writer_options(function: F) -> F:
    writer = click.option(
        "--writer",
        metavar="WHO",
        help="Have lessons worded by claude, codex, gemini, copilot, `model` (the one in your"
        " settings), or a command that reads the prompt on standard input.",
    )
    timeout = click.option(
        "--writer-timeout",
        type=click.FloatRange(0, min_open=True),
        metavar="SECONDS",
        help="How long to wait for it.  [default: lessons.writer_timeout]",
    )
    return writer(budget_option(timeout(function)))


@dataclass(slots=True)
class Writing:
    """One call of a writer within a review. Its failure is kept, so that the review goes on."""

    writer: str
    budget: int | None
    seconds: float | None
    afresh: bool
    submission: Submission | None = field(default=None, init=False)
    error: AfterwordError | None = field(default=None, init=False)

    def __call__(self, project: Project) -> None:
        from afterword.learning.writer.ask import ask_writer

        try:
            self.submission = ask_writer(
                project, self.writer, self.budget, self.seconds, afresh=self.afresh
            )
        except AfterwordError as error:
            if error.code == "usage":
                raise
            remedy = f"{error.remedy} What was found without a writer stands.".strip()
            self.error = AfterwordError(error.code, error.cause, remedy)

    def added_to(self, reply: Reply) -> Reply:
        from afterword.core.to_json import to_json

        done = self.submission
        rejected = [
            Issue("rejected", f'Rejected: "{printable(lesson.text, 160)}" {lesson.reason}')
            for lesson in (done.rejected if done else ())
        ]
        return replace(
            reply,
            data=to_json(reply.data) | {"writer": done},
            issues=[*reply.issues, *rejected],
            outcome=" ".join(filter(None, [done.summary if done else "", reply.outcome])),
            error=self.error or reply.error,
        )


def submission_lines(done: Submission) -> str:
    parts = [heading("Accepted as drafts"), *map(lesson_lines, done.accepted)] * bool(done.accepted)
    parts += [heading("Rejected")] * bool(done.rejected)
    parts += [f"{wrap(one.text, 4)}\n{faint(wrap(one.reason, 4))}" for one in done.rejected]
    return "\n\n".join(parts)
