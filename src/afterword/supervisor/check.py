"""Run the detectors on outputs from anywhere. Nothing is stored."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

from afterword.checks.attempt import CheckResult
from afterword.checks.catalog import faults, inspect
from afterword.checks.execute import Limits, run_python_check
from afterword.core.errors import AfterwordError
from afterword.core.finding import Finding
from afterword.guidance.reply import Issue
from afterword.store.project import Project
from afterword.supervisor.project import own_detectors, read_policy
from afterword.supervisor.rows import Row, read_rows
from afterword.supervisor.task_files import finding_json

MAX_WORKERS = 4


@dataclass(frozen=True, slots=True)
class Verdict:
    """`check` is passed, failed or not_run, and None for a row that has none."""

    id: str | int
    findings: Sequence[Finding]
    check: str | None

    @property
    def is_flagged(self) -> bool:
        return bool(faults(self.findings))

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "verdict": "flag" if self.is_flagged else "pass",
            "findings": [finding_json(finding) for finding in self.findings],
            "check": self.check,
        }


def check_outputs(
    project: Project,
    text: str,
    *,
    execute: bool = False,
    seconds: float | None = None,
    detectors: Sequence[str] = (),
) -> tuple[list[Verdict], list[Issue]]:
    """A verdict for each row of `text`, and an issue for each row that could not be read."""
    policy, own = read_policy(project.settings), own_detectors(project, detectors)
    limits = replace(policy.limits, seconds=seconds or policy.limits.seconds)
    issues: list[Issue] = []
    verdicts, stop = [], Event()
    rows = list(read_rows(text, policy.thresholds, issues))
    if issues and not rows:
        remedy = "Give one JSON object a line, with id, task, output and kind."
        raise AfterwordError("bad_rows", f"No row could be read. {issues[0].message}", remedy)
    if not rows:
        issues.append(Issue("no_rows", "The input is empty, so nothing was checked."))
    with ThreadPoolExecutor(min(MAX_WORKERS, os.cpu_count() or 1)) as pool:
        try:
            results = pool.map(lambda row: _run(row, limits, stop), rows) if execute else None
            for row in rows:
                result = next(results) if results else None
                findings = inspect(replace(row.attempt, check=result), own, policy.advise)
                ran = "not_run" if result is None else "passed" if result.passed else "failed"
                verdicts.append(Verdict(row.id, findings, ran if row.check else None))
                project.progress.step("Checking", len(verdicts), len(rows))
        finally:
            stop.set()
    return verdicts, issues


def _run(row: Row, limits: Limits, stop: Event) -> CheckResult | None:
    if not row.check.strip() or stop.is_set():
        return None
    return run_python_check(row.attempt.output, row.check, limits, stop.is_set)
