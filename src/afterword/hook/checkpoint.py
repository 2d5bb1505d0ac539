"""The checkpoint: whether a stopping run is asked for its self-report, and in which words."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from afterword.core.finding import Finding
from afterword.core.moment import ToolCall
from afterword.core.text import count, printable
from afterword.guidance.rule import rule
from afterword.shell.parse import read_shell

# Status 1 from these is an answer ("no match", "they differ"), and no trouble.
_QUESTIONS = frozenset({"grep", "rg", "egrep", "diff", "cmp", "test", "[", "which"})
_NAMED_COMMANDS = 3
_NOTES = (
    "what_worked, what_was_hard, tsg_gap (what the docs lacked), skill_gap, improvisation, "
    "environment_blockers"
)
_SCORES = "Each N is a whole number from 1 (poor) to 5 (excellent); an honest low score is useful."
_MANNER = "Cover false starts too, keep only the notes that apply, and put in no code or secrets."
_FORM = (
    '{"self_assessment": {"confidence": N, "accuracy": N, "completeness": N}, '
    '"patterns": {"what_was_hard": "..."}}'
)
# The reasons for which a run is asked; the rest say why it was let go.
ASKING = ("always", "trouble", "sample")


@dataclass(frozen=True, slots=True)
class Journey:
    """What was measured while the run worked."""

    files: int
    failed_commands: Sequence[ToolCall] = ()
    retries: int = 0
    failed_edits: int = 0
    signs: Sequence[str] = ()

    @property
    def had_trouble(self) -> bool:
        return bool(self.failed_commands or self.failed_edits or self.signs)

    def facts(self) -> str:
        facts = [f"{count(self.files, 'file')} changed"] if self.files else []
        if self.failed_commands:
            latest = list(dict.fromkeys(map(_describe, self.failed_commands)))[-_NAMED_COMMANDS:]
            facts.append(
                f"{count(len(self.failed_commands), 'failed command')} ({', '.join(latest)})"
            )
        if self.retries:
            facts.append(count(self.retries, "retry", "retries"))
        if self.failed_edits:
            facts.append(count(self.failed_edits, "failed edit"))
        if self.signs:
            facts.append(f"signs shown: {', '.join(dict.fromkeys(self.signs))}")
        return "; ".join(facts) or "work committed"


def measure(calls: Sequence[ToolCall], files: int, signs: Sequence[str]) -> Journey:
    failed, failing, retries = [], set(), 0
    for call in calls:
        if call.action == "shell":
            retries += call.command in failing
            failing.discard(call.command)
            if call.failed and not _is_answer(call):
                failed.append(call)
                failing.add(call.command)
    failed_edits = sum(1 for call in calls if call.failed and call.action != "shell")
    return Journey(files, failed, retries, failed_edits, signs)


def _is_answer(call: ToolCall) -> bool:
    commands = read_shell(call.command, "") if call.exit_code == 1 else []
    return bool(commands) and commands[-1].name in _QUESTIONS


def _describe(call: ToolCall) -> str:
    status = "" if call.exit_code is None else f" exited {call.exit_code}"
    return f"`{printable(call.command, 80)}`{status}"


def is_sampled(run_id: str, share: float) -> bool:
    """Decided by the id alone, so that a run is not drawn again at each of its stops."""
    return zlib.crc32(run_id.encode()) < share * 2**32


def decide(*, policy: str, attended: bool, trouble: bool, sampled: bool, turns_left: bool) -> str:
    """Why a run that changed something and left no signal is asked (ASKING), or is not."""
    if policy == "never":
        return "off"
    if not attended:
        return "headless"
    if policy == "always":
        return "always"
    if not turns_left:
        return "limit"
    return "trouble" if trouble else "sample" if sampled else "untroubled"


@rule(
    kind="checkpoint",
    tier="instruction",
    evidence="https://github.com/jennyf19/agentic-devops/tree/main/agent-signals: agents skip an "
    "optional report, and people close the session after the goodbye",
    violation="the run ends with no execution signal",
)
def self_report(journey: Journey) -> Finding:
    """The run changed something, and is about to stop with no self-report."""
    return Finding(
        fact=f"This run has left no self-report. Measured: {journey.facts()}.",
        remedy="End your reply with this signal in a json fence, which needs no tool call, "
        f"or pipe it to `afterword signals emit`: {_FORM} "
        f"{_SCORES} The notes under patterns are {_NOTES}. {_MANNER}",
    )


def up_front(program: str, run_id: str, agent: str) -> str:
    """The request for a headless run, whose final message belongs to its caller."""
    return (
        "If you change anything, leave one self-report when the work is done, before your final "
        f"answer: run `{program} signals emit --run-id {run_id} --agent {agent} "
        '--confidence N --accuracy N --completeness N --what-was-hard "..."`. '
        f"{_SCORES} Other notes: --what-worked, --tsg-gap (what the docs lacked), --skill-gap, "
        f"--improvisation, --environment-blockers. {_MANNER} Then answer as you would have. Only "
        "if you cannot run it and your answer has no fixed format, end the answer with this in a "
        f"json fence: {_FORM}"
    )
