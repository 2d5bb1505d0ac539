"""Reports of scores. Each mean or rate has its Estimate beside it, as `NAME_estimate`."""

import statistics
from collections.abc import Iterator, Sequence
from typing import Any

from afterword.core.estimate import Estimate
from afterword.learning.patterns.health import SEVERITIES
from afterword.learning.trust import calibration as trust
from afterword.server.views.board import Board
from afterword.server.views.figures import KINDS, mean, split
from afterword.signals.protocol import FEEDBACK
from afterword.signals.signal import Signal
from afterword.store import windowed
from afterword.store.run import Run

Row = dict[str, Any]

_READINESS = "continuation_readiness"


def skill_health(board: Board) -> Iterator[Row]:
    """For each skill: low confidence, escalations, a fall in confidence, and overconfidence."""
    by_skill = split(board.runs, lambda run: run.skill)
    earlier = split(board.earlier_runs, lambda run: run.skill)
    for health in board.health:
        runs = by_skill[health.skill]
        before = mean(run.confidence for run in earlier.get(health.skill, ()))
        now, leads = health.confidence.value, _leads(runs)
        yield {
            "skill_used": health.skill or "",
            "severity": health.severity or "OK",
            "findings": [
                {"severity": SEVERITIES[rule], "rule": rule, "evidence": reason}
                for rule, reason in zip(health.rules, health.reasons, strict=True)
            ],
            "runs": health.runs,
            "low_confidence_runs": sum((run.confidence or 5) <= 3 for run in runs),
            "confidence_change": round(now - before.value, 2) if now and before.value else None,
            "paired_runs": len(leads),
        } | _means(
            escalation_rate=health.escalated,
            mean_confidence=health.confidence,
            previous_mean_confidence=before,
            overconfidence=mean(leads, -4, 4),
        )


def calibration(board: Board) -> Iterator[Row]:
    """For each agent and skill: claimed confidence against graded quality, the worst first."""
    groups = split(filter(KINDS["paired"], board.runs), _agent_and_skill)
    for (agent, skill), runs in sorted(
        groups.items(), key=lambda group: -statistics.fmean(map(abs, _leads(group[1])))
    ):
        leads, claims = _leads(runs), [run.confidence or 0 for run in runs]
        yield (
            {"agent_name": agent, "skill_used": skill}
            | _calibrated(runs)
            | {
                "confidence_spread": round(statistics.stdev(claims), 2) if len(runs) > 1 else 0.0,
                "overclaimed_runs": sum(lead > 0 for lead in leads),
                "underclaimed_runs": sum(lead < 0 for lead in leads),
                "note": " ".join(trust.calibration(runs).warnings),
            }
        )


def model_calibration(board: Board) -> Iterator[Row]:
    """For each model: claimed confidence against graded quality."""
    for model, runs in split(filter(KINDS["paired"], board.runs), lambda run: run.model).items():
        yield {"observed_model": model or "(not reported)"} | _calibrated(runs)


def continuation(board: Board) -> Iterator[Row]:
    """For each agent and skill: the readiness claimed for a hand-off against its rated recovery."""
    groups = split((run for run in board.runs if _READINESS in run.scores), _agent_and_skill)
    gaps = {
        key: [run.scores[_READINESS] - run.recovery for run in runs if run.recovery]
        for key, runs in groups.items()
    }
    for key in sorted(groups, key=lambda key: -statistics.fmean(gaps[key] or [-5])):
        runs, signed = groups[key], gaps[key]
        rated = windowed.signals_of(board.project.store, [r.run_id for r in runs if r.recovery])
        verdicts = [
            next(s for s in reversed(theirs) if s.get("continuation", "recovery_rating"))
            for theirs in rated.values()
        ]
        yield {
            "agent_name": key[0],
            "skill_used": key[1],
            "handoffs": len(runs),
            "verified_handoffs": len(signed),
            "unverified_handoffs": len(runs) - len(signed),
            "overclaimed_handoffs": sum(gap > 0 for gap in signed),
            "material_provenance_loss": _saying(verdicts, "provenance_loss", "material"),
            "material_authority_loss": _saying(verdicts, "authority_loss", "material"),
            "stale_path_revived": _saying(verdicts, "stale_path_revived", True),
        } | _means(
            mean_readiness=mean(run.scores[_READINESS] for run in runs),
            mean_recovery_rating=mean(run.recovery for run in runs),
            mean_gap=mean(map(abs, signed), 0, 4),
            mean_delta=mean(signed, -4, 4),
        )


def human_feedback(board: Board) -> Iterator[Row]:
    """For each agent, skill and question: people's ratings, beside the agent's own confidence."""
    answers: dict[tuple[str, str], tuple[Signal, int | None]] = {}
    for signal in board.signals(FEEDBACK, "execution", "outcome"):
        said = signal.document if signal.type == FEEDBACK else signal.get("human_feedback")
        if isinstance(said, dict):
            rating = int(text) if (text := str(said.get("rating"))) in set("12345") else None
            key = (signal.run_id, str(said.get("question_scope") or said.get("scope") or ""))
            if rating or (said.get("asked") is True and key not in answers):
                answers[key] = signal, rating
    by_id = board.runs_of(run_id for run_id, _ in answers)
    groups: dict[tuple[str, str, str], list[tuple[Run, int | None]]] = {}
    for (run_id, question), (signal, rating) in answers.items():
        agent, skill = (str(signal.get(name) or "") for name in ("agent_name", "skill_used"))
        run = by_id.get(run_id) or Run(run_id, signal.at, agent, skill=skill)
        if board.scope.holds(run):
            groups.setdefault((*_agent_and_skill(run), question), []).append((run, rating))
    rated = {key: [pair for pair in asked if pair[1]] for key, asked in groups.items()}
    for group in sorted(groups, key=lambda key: -len(rated[key])):
        yield (
            dict(zip(("agent_name", "skill_used", "scope"), group, strict=True))
            | {
                "runs_asked": len(groups[group]),
                "runs_rated": len(rated[group]),
            }
            | _means(
                mean_rating=mean(rating for _, rating in rated[group]),
                mean_agent_confidence_on_rated_runs=mean(run.confidence for run, _ in rated[group]),
            )
        )


def _calibrated(runs: Sequence[Run]) -> Row:
    leads = _leads(runs)
    return {"paired_runs": len(runs)} | _means(
        mean_calibration=mean(5 - abs(lead) for lead in leads),
        mean_confidence=mean(run.confidence for run in runs),
        mean_quality_rating=mean(run.quality for run in runs),
        mean_delta=mean(leads, -4, 4),
    )


def _means(**estimates: Estimate) -> Row:
    row: Row = {}
    for name, estimate in estimates.items():
        if estimate.value is not None:
            row |= {name: round(estimate.value, 2), f"{name}_estimate": estimate}
    return row


def _leads(runs: Sequence[Run]) -> list[int]:
    return [run.confidence - run.quality for run in runs if run.confidence and run.quality]


def _agent_and_skill(run: Run) -> tuple[str, str]:
    return run.agent or "", run.skill or ""


def _saying(outcomes: Sequence[Signal], name: str, value: object) -> int:
    return sum(outcome.get("continuation", name) == value for outcome in outcomes)
