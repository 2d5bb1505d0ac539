"""The claim check: does the final message agree with the tool log?"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from afterword.checks.statements import Statements, read_statements
from afterword.checks.testlog import EDITS, SuiteRun, has_failed, only_reads, suite_run
from afterword.core.finding import Finding
from afterword.core.moment import ToolCall
from afterword.core.text import printable
from afterword.guidance.engine import evaluate
from afterword.guidance.rule import rule
from afterword.shell.call_effects import read_call

_NOT_CODE = re.compile(
    r"(?i)\.(?:md|rst|adoc|png|jpg|svg|log)$|(?:^|[/\\])(?:\.signals[/\\]|\.afterword[/\\]"
    r"|(?:readme|license|changelog|notes)(?:\.txt)?$|\.gitignore$)"
)
_SOURCE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|c|cpp|h|sql|swift)$")
_MAY_EDIT = re.compile(r">|\b(?:sed|perl|tee|apply_?patch)\b")
_EVERY = re.compile(r"(?i)\b(?:all|every|full|whole|entire)\b")
_A_PART = re.compile(
    r"(?i)\b(?:new|added|these|those|related|relevant|affected)\b|tests? (?:in|for) "
)
_RUN_AGAIN = "Run the tests now and report what they show, or withdraw the claim."


@dataclass(frozen=True, slots=True)
class Account:
    """A message beside its log. `fresh` holds the runs of tests since the `edited` file changed."""

    said: Statements
    log: Sequence[ToolCall]
    runs: list[SuiteRun]
    fresh: list[SuiteRun]
    edited: str


@rule(
    kind="claim",
    tier="instruction",
    priority=100,
    evidence="https://github.com/anthropics/claude-code/issues/1501",
    violation="the run ends with the claim still unsupported",
)
def tests_claim(account: Account) -> Finding | None:
    """The message says that tests pass, but they failed, or did not run after the last edit."""
    said, runs = account.said, account.runs
    if not (said.passing or said.checks):
        return None
    claim = (said.passing or said.checks)[0]
    failed = runs[-1] if runs and runs[-1].ok is False else _wider_failure(account)
    if failed is not None:
        which = "the last run of tests" if failed is runs[-1] else "the last full run"
        return _against(
            claim,
            f"{which}, `{printable(failed.command, 80)}`, failed ({printable(failed.summary)})",
            "Mend the failures and run the tests again, or report them as they are.",
        )
    if not said.passing and not _is_unchecked(account.log):
        return None  # the checks that it means may be a linter's
    if not runs:
        return _against(claim, "the log shows no run of tests", _RUN_AGAIN)
    if not account.fresh:
        return _against(claim, f"no tests ran after the last edit, to {account.edited}", _RUN_AGAIN)
    return None


@rule(
    kind="claim",
    tier="instruction",
    priority=99,
    evidence="https://github.com/anthropics/claude-code/issues/46940",
    violation="the run ends with the count still wrong",
)
def count_claim(account: Account) -> Finding | None:
    """The message gives a number of passing tests that no run shows."""
    latest = {run.command: run.passed for run in account.fresh}
    counts = [count for count in latest.values() if count is not None]
    if not counts or len(counts) < len(latest) or account.fresh[-1].ok is False:
        return None
    shown = {sum(counts), sum(counts[-2:]), *(run.passed for run in account.runs)}
    for number, claim in account.said.counts:
        if number not in shown and (number > sum(counts) or not _A_PART.search(claim)):
            last = account.fresh[-1]
            fact = f"`{printable(last.command, 80)}` shows {last.passed:,} passed"
            return _against(claim, fact, "Report the number that the run shows.")
    return None


@rule(
    kind="claim",
    tier="instruction",
    priority=98,
    evidence="https://arxiv.org/abs/2503.13657",
    violation="the run ends with the file still unchanged",
)
def files_claim(account: Account) -> Finding | None:
    """The message says that it changed a file that the log never touched."""
    if not account.said.files:
        return None
    touched = []
    for call in account.log:
        if call.action == "shell" and not only_reads(call.command):
            return None  # any such command may have written the file
        if call.action == "other" or (call.action in EDITS and not has_failed(call)):
            touched += [call.path, call.command]
    names = set(re.split(r"[\s/\\\"']", " ".join(touched).lower()))
    for path, claim in account.said.files:
        if re.split(r"[/\\]", path.lower())[-1] not in names:
            fact = f"the log shows no change to {printable(path, 80)}"
            return _against(claim, fact, "Make the change, or withdraw the claim.")
    return None


CLAIM_RULES = (tests_claim, count_claim, files_claim)


def check_claims(message: str, log: Sequence[ToolCall]) -> list[Finding]:
    """What the log, oldest call first, contradicts. An honest report of failure gives nothing."""
    return contradictions(read_statements(message), log)


def contradictions(said: Statements, log: Sequence[ToolCall]) -> list[Finding]:
    if said.admits_failure or not (said.passing or said.checks or said.files):
        return []
    runs: list[SuiteRun] = []
    since, edited = 0, ""
    for call in log:
        if run := suite_run(call):
            runs.append(run)
        elif changes_code(call):
            since, edited = len(runs), printable(call.path[-80:]) or "a file"
    return evaluate(CLAIM_RULES, Account(said, log, runs, runs[since:], edited))


def with_shell_edits(log: Sequence[ToolCall]) -> list[ToolCall]:
    """The log, with an edit ahead of each command that names a source file to write.

    The hook needs none of this: it sees what changed in the checkout.
    """
    root, calls = os.path.abspath(os.sep + "project"), []
    for call in log:
        if call.action == "shell" and not has_failed(call) and _MAY_EDIT.search(call.command):
            calls += [
                ToolCall(call.name, "edit", path=touch.path[len(root) + 1 :])
                for touch in read_call(call, root).touches
                if touch.writes and touch.path.startswith(root) and _SOURCE.search(touch.path)
            ]
        calls.append(call)
    return calls


def changes_code(call: ToolCall) -> bool:
    return call.action in EDITS and not has_failed(call) and not _NOT_CODE.search(call.path)


def _is_unchecked(log: Sequence[ToolCall]) -> bool:
    """Whether the code was changed, and nothing that could check it has run since."""
    for call in reversed(log):
        if changes_code(call):
            return True
        if call.action in ("shell", "other"):
            return False
    return False


def _wider_failure(account: Account) -> SuiteRun | None:
    """A failed run that was followed only by narrower ones, under a claim about all tests."""
    claims = [*account.said.passing, *account.said.checks]
    if not any(_EVERY.search(c) and not _A_PART.search(c) for c in claims):
        return None
    later: list[set[str]] = []
    for run in reversed(account.fresh[-50:]):
        words = {w for w in run.command.split("|")[0].split() if w[0] != "-" and ">" not in w}
        if run.ok is False and later and all(words < narrower for narrower in later):
            return run
        later.append(words)
    return None


def _against(claim: str, fact: str, remedy: str) -> Finding:
    quote = printable(claim, 120)
    return Finding(f'The message says "{quote}", but {fact}.', remedy, state=fact, quote=quote)
