"""Signal documents for tests."""

import json
import time

from afterword.core.clock import DAY, iso


def execution(run_id, confidence=4, *, days_ago=0.5, notes=None, **fields):
    return {
        "signal_type": "execution",
        "schema_version": "0.1.0",
        "run_id": run_id,
        "timestamp": iso(time.time() - days_ago * DAY),
        "agent_name": "worker",
        "self_assessment": {"confidence": confidence, "accuracy": 4, "completeness": 4},
        **({"patterns": notes} if notes else {}),
        **fields,
    }


def outcome(run_id, quality, *, days_ago=0.25, **fields):
    return {
        "signal_type": "outcome",
        "schema_version": "0.1.0",
        "run_id": run_id,
        "timestamp": iso(time.time() - days_ago * DAY),
        "agent_name": "grader",
        "quality_rating": quality,
        **fields,
    }


def escalation(run_id, reason, severity="medium", *, days_ago=0.5, **fields):
    return {
        "signal_type": "escalation",
        "schema_version": "0.1.0",
        "run_id": run_id,
        "timestamp": iso(time.time() - days_ago * DAY),
        "agent_name": "worker",
        "reason": reason,
        "severity": severity,
        **fields,
    }


def lines(documents):
    return "".join(json.dumps(document) + "\n" for document in documents)
