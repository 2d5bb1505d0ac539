"""Reports that count or list what was said."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from afterword.core.clock import iso
from afterword.intake.ingest import FROM_ALAS, faults
from afterword.learning.patterns.assess import is_worth_reporting
from afterword.learning.patterns.model import SEVERITIES as GRAVITIES
from afterword.server.views.board import Board
from afterword.signals.protocol import FEEDBACK, SEVERITIES, TYPES, UNREADABLE
from afterword.store import escalations as stored_escalations
from afterword.store import runs
from afterword.store.escalations import Filter

Row = dict[str, Any]

MOST_RUN_IDS, MOST_SKILLS = 50, 20


def overview(board: Board) -> Iterator[Row]:
    """Counts of signals and runs, with the executions that have no outcome yet."""
    found = board.signals(*TYPES, FEEDBACK, UNREADABLE)
    if board.scope.skill:
        ours = {run.run_id for run in board.runs}
        found = [signal for signal in found if signal.run_id in ours]
    types = Counter(signal.type for signal in found)
    graded = [run.quality is not None for run in board.runs if run.reported]
    yield {
        "signals": len(found),
        "conforming_signals": sum(not faults(signal) for signal in found),
        "translated_from_alas": sum(FROM_ALAS in signal.conversions for signal in found),
        "runs": len(board.runs),
        "agents": len({str(s.get("agent_name")) for s in found if s.get("agent_name")}),
        "skills": len({run.skill for run in board.runs if run.skill}),
        **{f"{name}s": types[name] for name in TYPES},
        "other_types": types[FEEDBACK] + types[UNREADABLE],
        "earliest_received": iso(min(signal.at for signal in found)) if found else None,
        "latest_received": iso(max(signal.at for signal in found)) if found else None,
        "executions_with_outcome": sum(graded),
        "executions_without_outcome": len(graded) - sum(graded),
        "runs_without_execution": len(board.runs) - len(graded),
    }


def patterns(board: Board) -> Iterator[Row]:
    """Troubles that runs report, in any wording, against their thresholds; the gravest first."""
    rows: list[tuple[tuple[int, int, float], Row]] = []
    for pattern in board.patterns:
        if pattern.last_seen is None:
            continue
        skill_of = {item.run_id: item.skill for item in pattern.evidence}
        most, skills = max(Counter(skill_of.values()).values()), [*filter(None, pattern.skills)]
        is_near = is_worth_reporting(pattern)
        is_met = pattern.severity != "LOW" and not pattern.doubtful
        row = {
            "dimension": pattern.field,
            "severity": pattern.severity if is_near else "",
            "status": "actionable" if is_met else "monitoring" if is_near else "below_threshold",
            "example": pattern.summary,
            "max_runs_per_skill": most,
            "threshold": pattern.threshold,
            "skill_count": len(skills),
            "skills": skills[:MOST_SKILLS],
            "last_seen": iso(pattern.last_seen),
            "run_ids": pattern.runs[-MOST_RUN_IDS:],
            "id": pattern.id,
            "state": pattern.state,
            "doubtful": pattern.doubtful,
        }
        rows.append(((GRAVITIES.index(pattern.severity) + is_near, most, pattern.last_seen), row))
    return (row for _, row in sorted(rows, key=lambda pair: pair[0], reverse=True))


def pattern_evidence(board: Board) -> Iterator[Row]:
    """The notes themselves, the latest one for each run and field; newest first."""
    notes = runs.notes(board.project.store, board.window.since)
    latest = {(note.run_id, note.field): note for note in notes}.values()
    by_id = board.runs_of(note.run_id for note in latest)
    for note in sorted(latest, key=lambda note: -note.at):
        if (run := by_id.get(note.run_id)) and board.scope.holds(run):
            yield {
                "effective_time": iso(note.at),
                "dimension": note.field,
                "skill_used": run.skill or "",
                "agent_name": run.agent or "",
                "run_id": note.run_id,
                "value": note.text,
                "basis": note.basis,
            }


def escalations(board: Board) -> Iterator[Row]:
    """Where an agent asked for a person; newest first."""
    which = Filter(since=board.window.since, of_runs=board.scope.columns)
    listed = stored_escalations.newest(board.project.store, which)
    by_id = board.runs_of(escalation.run_id for escalation in listed)
    for escalation in listed:
        run = by_id.get(escalation.run_id)
        yield {
            "effective_time": iso(escalation.at),
            "run_id": escalation.run_id,
            "agent_name": (run and run.agent) or "",
            "skill_used": (run and run.skill) or "",
            "severity": escalation.severity,
            "reason": escalation.reason,
            "blocking": escalation.blocking,
            "requested_action": escalation.requested_action,
            "id": escalation.id,
            "state": escalation.state,
        }


def recommendations(board: Board) -> Iterator[Row]:
    """What reviewers recommend: those that outcomes back first, then by priority."""
    rows = [
        {
            "effective_time": iso(signal.at),
            "run_id": signal.run_id,
            "reviewer": signal.get("agent_name"),
            "observed_agent": signal.get("observed_agent"),
            "skill_used": said.get("target")
            or signal.get("observed_skill")
            or signal.get("skill_used"),
            "recommendation_type": said.get("type"),
            **{name: said.get(name) for name in ("description", "evidence", "priority")},
            "validation_status": said.get("validation_status") or "unspecified",
        }
        for signal in board.signals("partnership")
        if isinstance(signal.get("recommendations"), list)
        for said in signal.get("recommendations")
        if isinstance(said, dict)
    ]

    def rank(row: Row) -> tuple[bool, int, str]:
        priority = str(row["priority"]).lower()
        weight = SEVERITIES.index(priority) if priority in SEVERITIES else -1
        return row["validation_status"] == "outcome_validated", weight, row["effective_time"]

    ranked = sorted(rows, key=rank, reverse=True)
    return (row for row in ranked if board.scope.skill in ("", row["skill_used"]))
