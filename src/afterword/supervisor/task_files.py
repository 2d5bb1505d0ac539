"""Tasks as private files, through which other processes follow, cancel and resume them.

A task's content stays only while it runs or waits, and every file expires.
"""

import json
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from afterword.checks.detector import advises
from afterword.core.clock import DAY
from afterword.core.errors import AfterwordError, newer_format
from afterword.core.files import Lock, replace_file
from afterword.core.finding import Finding
from afterword.core.text import printable
from afterword.core.to_json import to_json
from afterword.supervisor.task import PIPELINE, Task, Try

FORMAT = 1
RESULT_SECONDS = 3600.0

_ID = re.compile(r"[0-9a-f-]{4,36}")


class TaskFiles:
    """`keep_results` leaves a finished task whole for an hour, for a caller in another process."""

    def __init__(self, folder: str, keep_days: float = 7, *, keep_results: bool = False) -> None:
        self._folder = Path(folder)
        self._keep_seconds = keep_days * DAY
        self._keep_results = keep_results

    def save(self, task: Task) -> None:
        task.updated_at = time.time()
        path, life = self._path(task.run_id, "json"), self._keep_seconds
        if task.status in ("success", "cancelled"):
            if self._keep_results:
                life = min(life, RESULT_SECONDS)
            elif task.workflow != PIPELINE:
                path.unlink(missing_ok=True)
                return
            else:
                task = _without_content(task)
        document = {"format": FORMAT, "expires_at": time.time() + life, **task_json(task)}
        replace_file(path, json.dumps(document).encode(), private=True, durable=task.is_waiting)

    def load(self, run_id: str) -> Task:
        """The task whose id is, or starts with, `run_id`."""
        paths = list(self._folder.glob(f"{run_id}*.json")) if _ID.fullmatch(run_id) else []
        if len(paths) > 1:
            raise AfterwordError("ambiguous_task", f"Several tasks start with {run_id}.")
        if not paths or (task := self._read(paths[0])) is None:
            raise AfterwordError(
                "unknown_task",
                f"No task has the id {printable(run_id, 60)}; it may have ended or expired.",
                "`afterword supervise show --all` lists the tasks.",
            )
        return task

    def all(self) -> list[Task]:
        """Every readable task, newest first."""
        tasks = []
        for path in self._folder.glob("*.json"):
            with suppress(AfterwordError):
                tasks.append(self._read(path))
        return sorted(filter(None, tasks), key=lambda task: -task.started_at)

    def sweep(self) -> None:
        """Delete what has expired."""
        for path in self._folder.glob("*"):
            with suppress(OSError, AfterwordError):
                age = time.time() - path.stat().st_mtime
                if age > self._keep_seconds + 60 and not self._is_held(path.stem):
                    path.unlink()
                elif self._keep_results and age > RESULT_SECONDS and path.suffix == ".json":
                    self._read(path)

    @contextmanager
    def hold(self, run_id: str) -> Iterator[None]:
        """Be the one process that runs this task. The system lets go if the process dies."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with ExitStack() as stack:
            stack.callback(self._tidy, run_id)
            try:
                stack.enter_context(Lock(self._path(run_id, "lock"), 0.5))
            except TimeoutError:
                raise AfterwordError("task_running", f"Task {run_id} is running.") from None
            yield

    def cancel(self, run_id: str) -> Task:
        """Ask a running task to stop, or close one that waits."""
        task = self.load(run_id)
        if task.status == "running":
            self._path(task.run_id, "cancel").touch(0o600)
        elif task.is_waiting:
            with self.hold(task.run_id):
                task.status, task.reason = "cancelled", "Cancelled while it waited."
                self.save(task)
        return task

    def forget(self, run_id: str) -> bool:
        """Delete a task, and say whether there was one. One that is running is refused."""
        if not (_ID.fullmatch(run_id) and self._path(run_id, "json").exists()):
            return False
        with self.hold(run_id):
            self._path(run_id, "json").unlink(missing_ok=True)
        return True

    def is_cancelled(self, run_id: str) -> bool:
        return self._path(run_id, "cancel").exists()

    def _tidy(self, run_id: str) -> None:
        if self._is_held(run_id):
            return
        with suppress(OSError):
            self._path(run_id, "cancel").unlink(missing_ok=True)
            if not self._path(run_id, "json").exists():
                self._path(run_id, "lock").unlink()

    def _path(self, run_id: str, suffix: str) -> Path:
        return self._folder / f"{run_id}.{suffix}"

    def _is_held(self, run_id: str) -> bool:
        if not self._path(run_id, "lock").exists():
            return False
        try:
            with Lock(self._path(run_id, "lock"), 0.02):
                return False
        except TimeoutError:
            return True

    def _read(self, path: Path) -> Task | None:
        # The lock is read first: a task that ends in between has saved its end by then.
        was_held = self._is_held(path.stem)
        try:
            document = json.loads(path.read_bytes())
            if document.pop("format") > FORMAT:
                cause = f"{path} was written by a newer afterword."
                raise newer_format(cause)
            if document.pop("expires_at") < time.time() and not was_held:
                path.unlink(missing_ok=True)
                return None
            task = _task(document)
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise AfterwordError("unreadable", f"{path} is damaged.", "Delete it.") from error
        if task.status == "running" and not was_held and not self._is_held(path.stem):
            task.status, task.reason = "error", "Its process ended before it finished."
        return task


def finding_json(finding: Finding) -> dict[str, Any]:
    return {**finding.as_json(), "advises": advises(finding)}


def try_json(one: Try) -> dict[str, Any]:
    return {**to_json(one), "findings": [finding_json(finding) for finding in one.findings]}


def task_json(task: Task) -> dict[str, Any]:
    return {**to_json(replace(task, tries=[])), "tries": [try_json(one) for one in task.tries]}


def _task(document: dict[str, Any]) -> Task:
    tries = [
        Try(**{**one, "findings": [_finding(**finding) for finding in one["findings"]]})
        for one in document["tries"]
    ]
    return Task(**{**document, "tries": tries})


def _finding(advises: bool, **fields: Any) -> Finding:
    finding = Finding(**fields)
    finding.tier = "hint" if advises else "instruction"
    return finding


def _without_content(task: Task) -> Task:
    tries = [
        replace(
            one,
            input="",
            output="",
            findings=[
                _finding(advises(f), fact="", rule=f.rule, basis=f.basis) for f in one.findings
            ],
        )
        for one in task.tries
    ]
    bare = replace(task, text="", files={}, check="", check_command="", endpoint=None)
    return replace(bare, guidance=[], tries=tries)
