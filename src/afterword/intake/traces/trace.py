"""The Trace: one recorded run, whichever format held it."""

from dataclasses import dataclass, field
from typing import Any

from afterword.core.step import Step

Record = dict[str, Any]


@dataclass(slots=True)
class Trace:
    """What a format did not record is empty.

    `id` is unique to the run; without one, the run is known by its content and its `label`.
    Runs with one `session` are turns of a conversation, and runs with one `task` are tries at it.
    `error` is what stopped the run. One that `may_go_on` was logged at a model call, so a later
    record may hold more of it.
    """

    format: str
    steps: list[Step]
    id: str = ""
    label: str = ""
    session: str = ""
    task: str = ""
    agent: str = ""
    model: str = ""
    at: float | None = None
    error: str = ""
    scores: dict[str, Any] = field(default_factory=dict)
    may_go_on: bool = False
    where: str = ""


def first(record: Record, *keys: str) -> Any:
    """The value of the first of these keys that has one."""
    for key in keys:
        if (value := record.get(key)) is not None and value != "":
            return value
    return None


def name_in(record: Record, *keys: str) -> str:
    """As `first`, for a name or an id, which may be a number."""
    value = first(record, *keys)
    return str(value) if isinstance(value, (str, int)) else ""
