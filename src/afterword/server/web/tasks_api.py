"""Routes that submit, follow and cancel a supervised task. Any worker can follow any task."""

import asyncio
import json
import threading
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from afterword.core.errors import AfterwordError
from afterword.server.web.context import StoredProject
from afterword.store.project import Project
from afterword.supervisor.project import task_files
from afterword.supervisor.task import Task
from afterword.supervisor.task_files import task_json
from afterword.supervisor.tasks import RunOptions, new_task, run_task, waiting_task

MAX_RUNNING = 8
POLL_SECONDS = 0.2
PING_SECONDS = 15.0

router = APIRouter(prefix="/tasks", tags=["tasks"])
_slots = threading.BoundedSemaphore(MAX_RUNNING)


class NewTask(BaseModel):
    model_config = ConfigDict(extra="forbid")

    task: str = Field(min_length=1)
    kind: Literal["code", "answer"] = "code"
    check: str = Field("", description="Python that follows the answer; needs --tasks-execute.")
    budget: int | None = Field(None, ge=1, description="Tokens.")


class Resumption(BaseModel):
    guidance: str = ""
    budget: int | None = Field(None, ge=1, description="Further tokens.")


@router.post("", status_code=202)
def submit(body: NewTask, request: Request, project: StoredProject) -> dict[str, str]:
    """Start a task, and return its id at once."""
    task = new_task(project, body.task, kind=body.kind, check=body.check, budget=body.budget)
    return _start(request, project, task)


@router.post("/{task_id}/resume", status_code=202)
def resume(
    task_id: str, body: Resumption, request: Request, project: StoredProject
) -> dict[str, str]:
    """Go on with a task that waits in Manual Mode."""
    return _start(request, project, waiting_task(project, task_id, body.guidance, body.budget))


@router.get("/{task_id}")
def inspect(task_id: str, project: StoredProject) -> dict[str, Any]:
    """The task with each step's input and output. A finished one is kept for an hour."""
    return task_json(task_files(project).load(task_id))


@router.post("/{task_id}/cancel", status_code=202)
def cancel(task_id: str, project: StoredProject) -> dict[str, str]:
    task = task_files(project).cancel(task_id)
    return {"task_id": task.run_id, "status": task.status}


@router.get("/{task_id}/stream", response_class=StreamingResponse)
def stream(task_id: str, project: StoredProject) -> StreamingResponse:
    """Server-sent events: `status` at each change, `ping` in a lull, then `complete` or `error`."""
    run_id = task_files(project).load(task_id).run_id
    headers = {"Cache-Control": "no-store"}
    return StreamingResponse(_events(project, run_id), 200, headers, "text/event-stream")


def _start(request: Request, project: Project, task: Task) -> dict[str, str]:
    execute = request.app.state.config.tasks == "execute"
    if (task.check or task.check_command) and not execute:
        raise HTTPException(403, "A check runs code; start the server with --tasks-execute.")
    if not _slots.acquire(blocking=False):
        raise HTTPException(429, f"{MAX_RUNNING} tasks are running.", {"Retry-After": "10"})
    failures: list[AfterwordError] = []

    def work() -> None:
        try:
            run_task(project, task, RunOptions(execute=execute, keep_results=True))
        except AfterwordError as error:
            failures.append(error)
        finally:
            _slots.release()

    began = time.time()
    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    # The id is given out only once another worker could find the task by it.
    while worker.is_alive():
        with suppress(AfterwordError):
            if task_files(project).load(task.run_id).updated_at >= began:
                break
        worker.join(0.02)
    if failures:
        raise failures[0]
    return {"task_id": task.run_id, "status": task.status}


async def _events(project: Project, run_id: str) -> AsyncIterator[str]:
    files, seen, spoke = task_files(project), 0.0, time.monotonic()
    while True:
        try:
            task = await run_in_threadpool(files.load, run_id)
        except AfterwordError as error:
            yield _event("error", {"task_id": run_id, "message": str(error)})
            return
        if task.status != "running":
            yield _event("error" if task.status == "error" else "complete", task_json(task))
            return
        if task.updated_at != seen:
            seen, spoke = task.updated_at, time.monotonic()
            yield _event("status", task_json(task))
        elif time.monotonic() - spoke >= PING_SECONDS:
            spoke = time.monotonic()
            yield _event("ping", {})
        await asyncio.sleep(POLL_SECONDS)


def _event(name: str, data: dict[str, Any]) -> str:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"
