"""Start, resume, follow and cancel a task of the four-step pipeline."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Event

from afterword.checks.attempt import KINDS
from afterword.clients.configured_models import open_models
from afterword.core.errors import AfterwordError
from afterword.core.options.supervisor import BUDGET
from afterword.core.text import read_text
from afterword.store.project import Project
from afterword.supervisor.pipeline import run_pipeline
from afterword.supervisor.project import open_session, own_detectors, read_policy, reopen
from afterword.supervisor.result import Supervised
from afterword.supervisor.task import PIPELINE, Task

MAX_FILE_CHARACTERS = 2_000_000


@dataclass(frozen=True, slots=True)
class RunOptions:
    """What holds for one sitting of a task. `execute` allows its check to run."""

    model: str | None = None
    endpoint: str | None = None
    retries: int | None = None
    bar: float | None = None
    execute: bool = False
    detectors: Sequence[str] = ()
    store_signals: bool = False


def new_task(
    project: Project,
    text: str,
    *,
    kind: str = "code",
    files: Sequence[str] = (),
    check: str = "",
    check_command: str = "",
    budget: int | None = None,
) -> Task:
    """A task that has its id, and has not begun. `files` are paths, read now."""
    if not text.strip():
        raise AfterwordError("usage", "The task is empty.")
    if kind not in KINDS:
        raise AfterwordError("usage", f"The kind must be one of {', '.join(KINDS)}.")
    if check and check_command:
        raise AfterwordError("usage", "A task takes a check or a check command, not both.")
    try:
        compile(check, "check", "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        cause = f"The check is neither a file nor valid Python: {error}."
        raise AfterwordError("usage", cause, "For a shell command, use --check-command.") from None
    task = Task(text, PIPELINE, kind, files=_read(files), check=check, check_command=check_command)
    task.budget = budget or project.settings[BUDGET] or None
    return task


def waiting_task(project: Project, run_id: str, guidance: str, budget: int | None = None) -> Task:
    task = reopen(project, run_id, guidance, budget)
    if task.workflow != PIPELINE:
        raise AfterwordError(
            "not_resumable",
            f"Task {task.run_id[:8]} supervises `{task.workflow}`, a step of your own program.",
            f'Resume it there: supervise(step, task, resume="{task.run_id}", guidance="...").',
        )
    return task


def run_task(
    project: Project,
    task: Task,
    options: RunOptions,
    cancel: Event | None = None,
    on_start: Callable[[], object] | None = None,
) -> Supervised[str]:
    """Run a new or waiting task to an end state. Others can follow it through `task_files`.

    `on_start` is called once the task is this caller's alone, and others see it running.
    """
    if (task.check or task.check_command) and not options.execute:
        raise AfterwordError(
            "usage",
            "The task's check runs the model's code on this machine, with no sandbox.",
            "Add --execute to allow that.",
        )
    task.model, task.endpoint = options.model or task.model, options.endpoint or task.endpoint
    task.detector_files = [os.path.abspath(p) for p in options.detectors or task.detector_files]
    models = open_models(project.settings, name=task.model, base_url=task.endpoint)
    policy = read_policy(project.settings, options.retries, options.bar)
    detectors = own_detectors(project, task.detector_files)
    with open_session(
        project, task, policy, cancel, store_signals=options.store_signals
    ) as session:
        if on_start:
            task.status, task.reason = "running", ""
            session.save()
            on_start()
        project.progress.notice(f"task {task.run_id[:8]} on {models[0].name}")
        return run_pipeline(session, *models, detectors=detectors, cwd=project.places.root)


def _read(paths: Sequence[str]) -> dict[str, str]:
    files = {path: read_text(path, 4 * MAX_FILE_CHARACTERS) for path in paths}
    for path, text in files.items():
        if "\0" in text:
            raise AfterwordError("not_text", f"{path} is not a text file.")
    if sum(map(len, files.values())) > MAX_FILE_CHARACTERS:
        cause = f"The files hold over {MAX_FILE_CHARACTERS:,} characters."
        raise AfterwordError("too_large", cause, "Name fewer files.")
    return files
