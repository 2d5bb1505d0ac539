"""Routes that list escalations, and acknowledge, resolve and reopen them."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict

from afterword.core.to_json import to_json
from afterword.learning.escalations import (
    STEPS,
    get_escalation,
    list_escalations,
    move_escalation,
    tracked,
)
from afterword.server.web.context import FreshProject, Who
from afterword.store.escalation import STATES, WAITING
from afterword.store.escalations import Filter

router = APIRouter(prefix="/v1/escalations", tags=["escalations"])


class Remark(BaseModel):
    model_config = ConfigDict(extra="forbid")

    note: str = ""


@router.get("")
def find(
    project: FreshProject,
    state: Literal["waiting", "open", "acknowledged", "resolved", "all"] = "waiting",
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> Any:
    """`{escalations, total}`, the worst first. `waiting` is open or acknowledged."""
    states = {"waiting": WAITING, "all": STATES}.get(state, (state,))
    listed, total = list_escalations(project, Filter(states), limit)
    return to_json({"escalations": listed, "total": total})


@router.get("/{escalation_id}")
def show(escalation_id: str, project: FreshProject) -> Any:
    """One escalation, with its decisions."""
    return to_json(tracked(project, [get_escalation(project, escalation_id)])[0])


@router.post("/{escalation_id}/{step}")
def take_step(
    escalation_id: str,
    step: Literal["acknowledge", "resolve", "reopen"],
    project: FreshProject,
    by: Who,
    remark: Remark | None = None,
) -> Any:
    """The escalation afterwards. Taking the same step again changes nothing."""
    decider = replace(by, note=remark.note if remark else "")
    return to_json(move_escalation(project, escalation_id, STEPS[step], decider)[0])
