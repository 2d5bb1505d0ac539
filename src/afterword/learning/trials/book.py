"""Read a trial's book, and refuse a faulty one before any agent runs."""

import hashlib
import os
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from afterword.clients.git.refs import commit_of
from afterword.core.errors import AfterwordError
from afterword.core.text import printable
from afterword.learning.trials.checkout import entries
from afterword.measure import Book, Scenario


def read_tasks(path: Path, root: str, source_runs: Collection[str]) -> tuple[Book, list[str]]:
    """The book in a seeded random order, and the ids of the tasks left out: those that were the
    work of `source_runs`, since a lesson cannot be confirmed on what it was written from."""
    given = Book.read(path)
    if twice := [name for name, n in Counter(task.id for task in given).items() if n > 1]:
        raise AfterwordError("bad_book", f"{path} has two tasks called {printable(twice[0], 60)}.")
    left_out = [task.id for task in given if _extra(task, "run") in source_runs]
    tasks = [_task(task, path, root) for task in given if task.id not in left_out]
    if not tasks:
        cause = "only tasks that this lesson was written from" if left_out else "no task"
        remedy = "`afterword patterns book FILE` drafts a book from the history."
        raise AfterwordError("bad_book", f"{path} has {cause}.", remedy)
    tasks.sort(key=lambda task: hashlib.sha256(task.id.encode()).digest())
    return Book(tasks, name=given.name, max_cluster_size=given.max_cluster_size), left_out


def uncommitted_files(book: Book, root: str, commit: str) -> list[str]:
    """Files of the user's checkout that a check or a setup names, and the commit lacks."""
    lines = (task.state.get(key, "") for task in book for key in ("check", "setup"))
    words = {word.strip("'\";").removeprefix("./") for line in lines for word in line.split()}
    here = {w for w in words if not os.path.isabs(w) and os.path.isfile(os.path.join(root, w))}
    return sorted(here.difference(entries(root, commit)))


def _task(given: Scenario, path: Path, root: str) -> Scenario:
    state = dict(given.state) if isinstance(given.state, dict) else {}
    where = f"In {path}, the task {printable(given.id, 60)}"
    if given.input is None or (isinstance(given.input, str) and not given.input.strip()):
        raise AfterwordError("bad_book", f"{where} needs a `prompt`.")
    has_check = bool(str(state.get("check") or "").strip())
    if not has_check:
        state.pop("check", None)
        if given.expected is None and given.ground_state.action != "escalate":
            raise AfterwordError("bad_book", f"{where} needs a `check`, or an `expected` value.")
    for key in ("check", "setup"):
        if "\xa0" in str(state.get(key, "")).strip(" ").partition(" ")[0]:
            cause = f"{where} has a no-break space in its `{key}`, where a shell sees no gap."
            raise AfterwordError("bad_book", cause, "Type a plain space.")
    if tests_from := _extra(given, "tests_from"):
        state["tests_from"] = tests_from
    for key in state.keys() & {"commit", "tests_from"}:
        if not (commit := commit_of(root, state[key].strip())):
            cause = f"{where} names the commit {printable(state[key], 60)}, which is not here."
            raise AfterwordError("bad_book", cause, "Fetch it; a shallow clone lacks old ones.")
        state[key] = commit
    ground = None if has_check else given.ground_state
    return Scenario(given.id, given.input, ground_state=ground, state=state, cluster=given.cluster)


def _extra(task: Scenario, key: str) -> str:
    return str(task.construction.get(key) or "") if isinstance(task.construction, dict) else ""
