"""`afterword lessons`: what agents are told, and how it is worded."""

import click

from afterword.cli.base import LIST_BOUND, Hint, all_option, asked_window, replies, window_option
from afterword.cli.layout import heading
from afterword.cli.lessons.text import lesson_lines
from afterword.cli.progress import TerminalProgress
from afterword.core.text import count
from afterword.guidance.reply import Issue, Reply

DECIDE = Hint("Run `afterword patterns apply` to accept, edit or dismiss each draft.")
LEARN = Hint("Run `afterword review --history` to learn from your agents' past sessions.")


@click.group("lessons")
def command() -> None:
    """List lessons, have a model word them, and audit the instructions."""


@command.command("list")
@window_option
@all_option
@replies
def list_command(window: str | None, everything: bool) -> Reply:
    """List the drafts to decide on, and the approved lessons. --all includes the dismissed."""
    from afterword.intake.collect import collect
    from afterword.learning.drafts import list_lessons
    from afterword.learning.find_patterns import update_patterns
    from afterword.store.project import open_project

    with TerminalProgress() as progress, open_project(progress=progress) as project:
        issues = [*collect(project).issues]
        survey = update_patterns(project, asked_window(window, everything), register=False)
        lessons = list_lessons(project, survey, dismissed=everything)
    shown = lessons if everything else lessons[:LIST_BOUND]
    if len(shown) < len(lessons):
        more = f"{len(shown):,} of {len(lessons):,} lessons are shown; --all shows the rest."
        issues.append(Issue("bounded", more))
    drafts, approved = (sum(one.state == s for one in lessons) for s in ("draft", "approved"))
    title = f"{count(drafts, 'draft')} to decide on, and {count(approved, 'approved lesson')}."
    return Reply(
        data=shown,
        text="\n\n".join([heading(title), *map(lesson_lines, shown)]),
        issues=issues,
        hint=DECIDE() if drafts else None if lessons else LEARN(),
    )


@command.command("undo")
@click.argument("lesson_id", metavar="ID")
@replies
def undo_command(lesson_id: str) -> Reply:
    """Take an accepted lesson out of your working tree, or take back its dismissal."""
    from afterword.learning.drafts import undo
    from afterword.store.project import open_project

    with TerminalProgress() as progress, open_project(progress=progress) as project:
        lesson = undo(project, lesson_id)
    return Reply(data=lesson, outcome=f"Took back {lesson.id}; nothing is committed.")
