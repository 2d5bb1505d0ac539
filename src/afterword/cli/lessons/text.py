"""A lesson as lines on a screen."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from afterword.cli.layout import faint, heading, wrap
from afterword.core.text import count, printable

if TYPE_CHECKING:
    from collections.abc import Sequence

    from afterword.learning.audit import AuditFinding
    from afterword.learning.lessons.draft import Draft

_AUDIT = {"causes_failure": "Causes a failure", "not_followed": "Not followed", "stale": "Stale"}


def lesson_lines(lesson: Draft, *, quotes: int = 0) -> str:
    facts = [lesson.state, count(lesson.run_count, lesson.unit)]
    facts += ["by a writer"] * lesson.is_a_writers + [_where(lesson)]
    lines = [f"  {heading(lesson.id)}  {faint(' · '.join(facts))}"]
    lines.append(wrap(printable(lesson.text, 1_000), 4))
    about = [f"> {printable(quote, 160)}" for quote in lesson.quotes[:quotes]]
    if lesson.triggers and lesson.state == "draft":
        triggers = " or ".join(f'"{printable(trigger, 80)}"' for trigger in lesson.triggers[:3])
        about.append(f"Trigger: {triggers}. {lesson.trigger_record}")
    if lesson.replaces and lesson.state == "draft":
        about.append(f"It replaces {', '.join(lesson.replaces)}.")
    lines += [faint(wrap(sentence, 4)) for sentence in about]
    lines += [
        click.style(wrap(f"Warning: {warning}", 4), fg="yellow") for warning in lesson.warnings
    ]
    return "\n".join(lines)


def audit_lines(findings: Sequence[AuditFinding]) -> str:
    parts = []
    for kind, title in _AUDIT.items():
        entries = [
            f"  {printable(one.path)}:{one.line}\n{faint(wrap(printable(one.text, 240), 4))}\n"
            + wrap(printable(one.fact, 600), 4)
            for one in findings
            if one.kind == kind
        ]
        parts += [heading(title), *entries] if entries else []
    return "\n\n".join(parts) + "\n\n" * bool(parts)


def _where(lesson: Draft) -> str:
    if lesson.files:
        return "in " + printable(", ".join(lesson.files))
    ways = ["a standing line"] * lesson.standing + ["said at its error"] * bool(lesson.triggers)
    return ", ".join(ways + ["this machine only"] * lesson.personal)
