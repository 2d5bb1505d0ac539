"""The audit of a project's instructions."""

from collections.abc import Iterator
from functools import cache
from typing import get_args

from afterword.clients.git.history import line_times
from afterword.core.text import count, printable
from afterword.learning.audit.finding import AuditFinding, Kind
from afterword.learning.audit.sessions import Sessions
from afterword.learning.audit.stale import stale_lines
from afterword.learning.find_patterns import PatternReport, update_patterns
from afterword.learning.lessons.agents_in_use import read_instructions
from afterword.learning.lessons.not_followed import not_followed
from afterword.store.project import Project


def audit(project: Project, survey: PatternReport | None = None) -> list[AuditFinding]:
    """Lines that cause a failure, then those not followed, then the stale. Call `collect` first."""
    survey = survey or update_patterns(project, "all", register=False)
    root, lines = project.places.root, read_instructions(project)
    times = cache(lambda path: line_times(root, path))
    sessions = Sessions(survey.counted, lines, lambda line: times(line.path)(line.line))
    findings = [*sessions.causes(), *sessions.lapses(), *_reported(project, survey)]
    findings += stale_lines(root, lines)
    findings.sort(key=lambda finding: (get_args(Kind).index(finding.kind), -len(finding.runs)))
    firsts = {(one.kind, one.path, one.line): one for one in reversed(findings)}
    return [finding for finding in findings if finding in firsts.values()]


def _reported(project: Project, survey: PatternReport) -> Iterator[AuditFinding]:
    """Lines whose trouble runs go on reporting."""
    patterns = {pattern.id: pattern for pattern in survey.patterns if not pattern.is_observed}
    for name, line in not_followed(project, [*patterns.values()]).items():
        if line.runs_since and (pattern := patterns.get(name)):
            summary, runs = printable(pattern.summary, 160), pattern.runs[-line.runs_since :]
            fact = f'{count(len(runs), "run")} since it was written reported: "{summary}"'
            yield AuditFinding("not_followed", line.path, line.line, line.text, fact, name, runs)
