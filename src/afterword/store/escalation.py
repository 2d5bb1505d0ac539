"""The Escalation: a run's request for a person, and its state as the run's signals tell it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, get_args

from afterword.core.clock import iso
from afterword.signals.protocol import SEVERITIES
from afterword.signals.signal import Signal

EscalationState = Literal["open", "acknowledged", "resolved"]
STATES: tuple[EscalationState, ...] = get_args(EscalationState)
WAITING = STATES[:2]

_SUPERVISOR = "supervised-"
_TASK_ENDS = ("success", "cancelled")


@dataclass(frozen=True, slots=True)
class Escalation:
    """`id` is that of its signal: an escalation, or an execution with a block of that name.

    `changed_at` is when it last changed state. One `of_task` is a supervised task's stop, and
    closes for good once `task_ended`.
    """

    id: str
    run_id: str
    at: float
    reason: str
    severity: str | None = None
    blocking: bool = False
    requested_action: str | None = None
    agent: str | None = None
    of_task: bool = False
    state: EscalationState = "open"
    changed_at: float | None = None
    task_ended: bool = False

    @property
    def urgency(self) -> int:
        return urgency(self.severity or "medium", self.blocking)

    def as_json(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return values | {"at": iso(self.at), "changed_at": self.changed_at and iso(self.changed_at)}


def urgency(severity: str, blocking: bool = False) -> int:
    """Higher is worse. Blocked work comes after what is critical, and before all else."""
    rank = SEVERITIES.index(severity)
    return 8 + blocking if severity == "critical" else 4 * blocking + rank


def escalations_of(run_id: str, signals: Sequence[Signal]) -> list[Escalation]:
    """`signals` are all of one run's, oldest first."""
    raised = [_read(run_id, s, s.document) for s in signals if s.type == "escalation"]
    for signal in signals:
        # A run may repeat its block at each checkpoint, and send it as a signal too.
        if signal.type == "execution" and signal.get("escalation", "reason"):
            block = _read(run_id, signal, signal.document["escalation"])
            if all(block.reason != other.reason for other in raised):
                raised.append(block)
    if not raised:
        return []
    # A task waits for one thing at a time: its latest stop.
    stops = [one for one in raised if one.of_task]
    by_id = {one.id: one for one in (*(one for one in raised if not one.of_task), *stops[-1:])}
    for signal in signals:
        name, state = signal.get("labels", "escalation"), signal.get("labels", "escalation_state")
        if signal.type == "partnership" and state in STATES and str(name) in by_id:
            by_id[name] = replace(by_id[name], state=state, changed_at=signal.at)
    end = next((s for s in signals if _is_task_end(s)), None)
    if end and stops:
        stop = by_id[stops[-1].id]
        at = stop.changed_at if stop.state == "resolved" else end.at
        by_id[stop.id] = replace(stop, state="resolved", changed_at=at, task_ended=True)
    return list(by_id.values())


def _read(run_id: str, signal: Signal, fields: dict[str, Any]) -> Escalation:
    severity = str(fields.get("severity")).lower()
    action = fields.get("requested_action") or fields.get("recommendation")
    agent = str(signal.get("agent_name") or "unknown")
    return Escalation(
        signal.id,
        run_id,
        signal.at,
        reason=str(fields.get("reason") or ""),
        severity=severity if severity in SEVERITIES else None,
        blocking=fields.get("blocking") is True,
        requested_action=str(action) if action else None,
        agent=None if agent == "unknown" else agent,
        of_task=agent.startswith(_SUPERVISOR),
    )


def _is_task_end(signal: Signal) -> bool:
    is_supervisors = str(signal.get("agent_name")).startswith(_SUPERVISOR)
    return is_supervisors and signal.get("labels", "status") in _TASK_ENDS
