"""Decide what follows a rejected attempt. Nothing here reads or writes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from afterword.core.text import count
from afterword.supervisor.policy import Policy
from afterword.supervisor.ports import Answer, Healing, Health, Recollection, Strategy
from afterword.supervisor.rates import wilson
from afterword.supervisor.task import Try

STEP_WINDOW = 30 * 60.0
MODEL_WINDOW = 15 * 60.0
HEALING_WINDOW = 60 * 60.0
RECENT_ERRORS = 5
# One slow call is no trend: a local model's first call includes loading it.
MIN_CALLS = 3


@dataclass(frozen=True, slots=True)
class Readings:
    step: Answer[Health] = field(default_factory=Answer)
    model: Answer[Health] = field(default_factory=Answer)
    healing: Answer[Healing] = field(default_factory=Answer)
    errors: Answer[Sequence[str]] = field(default_factory=Answer)
    recalled: Recollection | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    """A retry by `strategy`, or with none the `reason` for Manual Mode.

    `cautions` go into the brief, and `notes` tell a person what the read-backs changed.
    """

    strategy: Strategy | None
    reason: str = ""
    cautions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    shorter: bool = False


def plan_retry(used: Sequence[Strategy], error: str, seen: Readings, policy: Policy) -> Plan:
    """`used` holds the task's retries so far, and `error` what the attempt raised, if it did."""
    if len(used) >= policy.retries:
        spent = f"{count(len(used), 'retry', 'retries')} ({', '.join(used)}) did not heal the task"
        return Plan(None, spent if used else "no retry is allowed")
    notes = _unknowns(seen)
    if reason := _why_hopeless(error, seen, policy):
        return Plan(None, reason, notes=tuple(notes))

    strategy: Strategy = "rethink" if used else "reword"
    cautions = []
    if seen.recalled and (not used or seen.recalled.strategy not in used):
        strategy = seen.recalled.strategy
        notes.append(
            f"Chose {strategy}: it healed {seen.recalled.healed} of {seen.recalled.tried} "
            "similar failures."
        )
    elif seen.recalled and list(used) == ["rethink"]:
        strategy = "reword"
    if (step := seen.step.value) and step.count:
        if step.mean_seconds > policy.slow_step_seconds:
            cautions.append("This step has been slow. Go straight to the result.")
            notes.append(f"Asked for directness: the step takes {step.mean_seconds:.3g} s.")
        if strategy == "reword" and not used and wilson(step.errors, step.count).low > 0.5:
            strategy = "rethink"
            notes.append(f"Skipped reword: {step.errors} of the step's {step.count} runs failed.")
    model = seen.model.value
    shorter = model is not None and model.p95_seconds > policy.slow_model_seconds
    if model and shorter:
        cautions.append("Keep the output short: give only what the task needs.")
        notes.append(f"Asked for less output: the model's p95 is {model.p95_seconds:.3g} s.")
    if others := [e for e in dict.fromkeys(seen.errors.value or ()) if e != error]:
        cautions.append("Recent errors in this step: " + "; ".join(others))
        notes.append(f"Quoted {count(len(others), 'recent error')} in the brief.")
    return Plan(strategy, "", tuple(cautions), tuple(notes), shorter)


def why_degraded(model: Answer[Health], policy: Policy) -> str:
    """Why a model should give way to its backup, or nothing."""
    health = model.value
    if health is None or health.count < MIN_CALLS:
        return ""
    if wilson(health.errors, health.count).low > 0.25:
        return f"{health.errors} of its last {health.count} calls failed"
    if health.p95_seconds > policy.slow_model_seconds:
        return f"its p95 is {health.p95_seconds:.3g} s"
    return ""


def _why_hopeless(error: str, seen: Readings, policy: Policy) -> str:
    healing = seen.healing.value
    at_best = (
        wilson(healing.successes, healing.attempts).high if healing and healing.attempts else 1
    )
    if healing and at_best < policy.healing_floor:
        return (
            f"it was not retried, because only {healing.successes} of the last hour's "
            f"{healing.attempts} retries healed anything"
        )
    step = seen.step.value
    recovers = step is not None and step.errors < 0.8 * step.count
    if error and list(seen.errors.value or ()).count(error) >= RECENT_ERRORS and not recovers:
        return f"it was not retried, because its last {RECENT_ERRORS} errors were this same one"
    return ""


def _unknowns(seen: Readings) -> list[str]:
    answers: dict[str, Answer[Any]] = {
        "step health": seen.step,
        "model health": seen.model,
        "healing success": seen.healing,
        "recent errors": seen.errors,
    }
    lost = {name: answer for name, answer in answers.items() if answer.state == "unreachable"}
    if not lost:
        return []
    why = next(iter(lost.values())).reason.rstrip(".")
    return [f"Decided without {', '.join(lost)}: the read-back is unreachable ({why})."]


MAX_ATTEMPT_CHARACTERS = 12_000
MAX_FINDINGS = 8

_ASKS = {
    "reword": "Mend exactly these faults, keep what was right, and give the whole result again.",
    "rethink": "Do not patch that attempt. Take a different approach, and give the whole result.",
}


def first_brief(task: str, guidance: Sequence[str]) -> str:
    said = "".join(f"\n- {line}" for line in guidance)
    return f"{task}\n\nGuidance from a person:{said}" if guidance else task


def retry_brief(task: str, rejected: Try, strategy: Strategy, cautions: Sequence[str] = ()) -> str:
    evidence = [
        f"- {finding.fact} {finding.remedy}".rstrip()
        + (f"\n  Seen: {finding.quote}" if finding.quote else "")
        for finding in rejected.faults[:MAX_FINDINGS]
    ]
    parts = [
        task,
        f"Your last attempt:\n{shorten(rejected.output)}" if rejected.output.strip() else "",
        "It was rejected:\n" + "\n".join(evidence),
        " ".join([_ASKS[strategy], *cautions]),
    ]
    return "\n\n".join(part for part in parts if part)


def shorten(text: str) -> str:
    if len(text) <= MAX_ATTEMPT_CHARACTERS:
        return text
    half = MAX_ATTEMPT_CHARACTERS // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"
