"""The reminders that commands give. Each is a constraint that can still be broken afterwards."""

from collections.abc import Sequence

from afterword.core.finding import Finding
from afterword.guidance import wording
from afterword.guidance.rule import rule
from afterword.signals.signal import Signal


@rule(
    kind="reminder",
    on=("signals emit",),
    priority=10,
    evidence="https://github.com/anthropics/claude-code/issues/7921",
    violation="a secret reaches a later signal or commit of the run",
)
def secret_in_signal(signals: Sequence[Signal]) -> Finding | None:
    """A run that put a secret in its signal may repeat it where nothing redacts."""
    if not any("secret" in signal.redacted for signal in signals):
        return None
    return Finding(wording.SECRET_IN_SIGNAL)


@rule(
    kind="reminder",
    on=("review", "patterns propose"),
    priority=10,
    evidence="https://github.com/NousResearch/hermes-agent/issues/51171",
    violation="the run merges a lesson's branch by its name",
)
def person_merges(branches: Sequence[str]) -> Finding | None:
    """A lesson that nobody reviewed can ruin a working skill."""
    if not branches:
        return None
    return Finding(wording.PERSON_MERGES)
