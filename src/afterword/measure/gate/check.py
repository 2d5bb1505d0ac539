"""Running a check, and the evidence that it leaves in a measurement."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from afterword.core.errors import AfterwordError
from afterword.measure.environment import Check
from afterword.measure.grading import describe


@dataclass(frozen=True, slots=True)
class Evidence:
    name: str
    status: Literal["passed", "warning", "failed"]
    detail: str
    number: int | None = None


def run_check(check: Check) -> Evidence:
    try:
        passed, detail = check.test()
    except Exception as error:
        passed, detail = False, f"It raised {describe(error)}"
    return Evidence(check.name, "passed" if passed else "failed", detail, check.number)


def failure(evidence: Sequence[Evidence]) -> AfterwordError | None:
    failed = [f"{item.name} ({item.detail})" for item in evidence if item.status == "failed"]
    if not failed:
        return None
    return AfterwordError(
        "gate_failed",
        f"The instrument failed its own checks, so it measures nothing: {'; '.join(failed)}.",
        "Reinstall afterword, numpy and scipy, or mend the environment's code.",
    )


def require(evidence: Sequence[Evidence]) -> Sequence[Evidence]:
    if error := failure(evidence):
        raise error
    return evidence
