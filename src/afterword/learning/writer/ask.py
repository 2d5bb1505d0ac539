"""Send the evidence to a writer that the person named, and check its answer."""

from afterword.core.options.lessons import WRITER_TIMEOUT
from afterword.learning.writer.answer import read_answer
from afterword.learning.writer.evidence import make_prompt
from afterword.learning.writer.submit import Submission, submit
from afterword.learning.writer.writers import find_writer
from afterword.store.project import Project


def ask_writer(
    project: Project,
    name: str,
    budget: int | None = None,
    seconds: float | None = None,
    *,
    afresh: bool = False,
) -> Submission | None:
    """One call, and no retry: it spends the person's quota. None if there was nothing to send."""
    writer = find_writer(project, name, seconds or project.settings[WRITER_TIMEOUT])
    prompt = make_prompt(project, budget, afresh=afresh)
    if not prompt.sent:
        project.progress.notice(f"Nothing was sent to the writer. {prompt.contents}")
        return None
    project.progress.notice(f"Sending to {writer.recipient}. {prompt.contents}")
    return submit(project, read_answer(writer.answer(prompt.text), "The writer's answer"))
