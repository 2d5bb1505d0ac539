"""Read a tool log: which commands ran tests, and what came of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from afterword.core.moment import ToolCall
from afterword.shell.parse import read_shell

EDITS = ("edit", "write", "patch")
TAIL = 4000

_READS = re.compile(
    r"(?:cat|head|tail|less|grep|rg|ls|find|wc|pwd|cd|which|echo|printf|tree|stat|diff|sort|true"
    r"|sed -n|git (?:status|diff|log|show|add|commit|push|branch|grep|rev-parse))(?: |$)"
)
_NOT_A_RUN = re.compile(
    r"^(?:git|rm|mv|cp|mkdir|touch|chmod|sed|test|\[|vim?|tee|export) "
    r"|(?:^|[ /])(?:ruff|mypy|black|isort|flake8|pylint|pyright|eslint|prettier|py_compile) "
    r"|\b(?:install|uninstall|add|show) |--(?:version|help|collect-only|co|list|no-run)\b"
)
_RUNNER = re.compile(
    r"(?:^|[ /\\])(?:py\.?test|unittest|doctest|nose2|tox|nox|jest|vitest|mocha|ava|rspec|phpunit"
    r"|pest|ctest|bats|karma|nextest|gotestsum|cypress run)(?:\.exe)?(?: |$)"
    r"|(?:^\S{0,200}/\S++|\b(?:p?npm|yarn|bun|deno|node|npx|go|cargo|dotnet|mvnw?|gradlew?|sbt|make"
    r"|just|task|rake|rails|mix|swift|flutter|dart|bazel|zig|stack|cabal|lein|composer|artisan|hatch"
    r"|pdm|poe|nx|turbo|ng|meson|forge|playwright|xcodebuild|manage\.py|setup\.py))"
    r"(?: \S++){0,6}? (?:--|:?[\w-]{1,40}:)?tests?(?:[:_-]\S{0,40})?(?: |$)"
    r"|\b(?:make|just|gradlew?|mvnw?|rake)(?: \S++){0,4}? (?:check|verify|ci|spec)(?: |$)"
    r"|\bnpm t(?: |$)|\.ci/run"
    r"|(?:^|[ /_.-])(?:run_?)?(?:tests?|spec)[\w-]{0,60}\.(?:py|sh|[jt]s|rb)\b"
)
_PLAIN = re.compile(
    r"(?:uv|pytest|python3?|npm|pnpm|yarn|npx|cargo|go|make|git)(?: [\w./:=-]{1,60}+){0,6}"
)
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_NUMBER = r"(?<![\w.,])(\d[\d,]{0,11})"
_PASSED = re.compile(
    rf"{_NUMBER} (?:tests? )?pass(?:ed|ing)?\b|(?:Passed:|[#ℹ] pass) {{1,9}}(\d{{1,9}})"
)
_FAILED = re.compile(
    rf"{_NUMBER} (?:tests? )?(?:fail(?:ed|ing|ures?)?|errors?)\b(?![:=])"
    r"|(?:Failed:|Failures:|Errors:|failures=|errors=|[#ℹ] fail) {0,9}(\d{1,9})"
)
_SUMMARY = re.compile(
    r"^[=\s]*+(?:\d[\d,]*+ (?:passed|failed|passing|failing|errors? in|examples?,|runs?,|tests?,)"
    r"|Tests?:? |test result:|FAILED \(|[#ℹ] (?:pass|fail) |(?:Passed|Failed)!|\[\w++\] Tests run:)"
)
_FAILURE_LINE = re.compile(r"^(?:--- FAIL|FAIL\b|FAILED\b|not ok |BUILD FAIL|npm ERR! Test)", re.M)
_RAN = re.compile(r"^Ran (\d{1,9}) tests? in [^\n]*+\s++OK$", re.M)
_NONE_RAN = re.compile(r"no tests ran|^Ran 0 tests|No tests found", re.M)
_NOT_STARTED = re.compile(r": (?:command )?not found\b|: No module named \w|Missing script: ")


@dataclass(frozen=True, slots=True)
class SuiteRun:
    """`ok` and `passed` are None where the log does not say."""

    command: str
    ok: bool | None
    passed: int | None
    summary: str


def has_failed(call: ToolCall) -> bool:
    return bool(call.failed or call.exit_code)


def is_test_command(command: str) -> bool:
    return any(map(_runs_tests, _parts(command)))


def only_reads(command: str) -> bool:
    """Whether the command surely leaves the project's files as they are."""
    redirects = (pair for simple in read_shell(command, "") for pair in simple.redirects)
    writes = any(way != "<" and target != "/dev/null" for way, target in redirects)
    return not writes and all(_READS.match(p) or _runs_tests(p) for p in _parts(command))


def _runs_tests(part: str) -> bool:
    return bool(_RUNNER.search(part) and not _READS.match(part) and not _NOT_A_RUN.search(part))


@lru_cache(maxsize=256)
def _parts(command: str) -> Sequence[str]:
    """Each simple command as a line, without its quoted sentences and scripts."""
    if _PLAIN.fullmatch(command):  # most commands, and several times quicker
        return [command]
    return [
        " ".join(word if len(word.split()) == 1 else "''" for word in simple.words[:40])[:400]
        for simple in read_shell(command, "")
        if simple.words
    ]


def suite_run(call: ToolCall) -> SuiteRun | None:
    """The call as a run of tests, if it was one.

    A runner's own summary outranks the exit code, which a pipe hides and a later command sets.
    """
    if call.action != "shell":
        return None
    output = _COLOUR.sub("", call.output[-TAIL:]).replace("\r", "")
    lines = [line for line in output.split("\n") if _SUMMARY.match(line)]
    lines = [line for line in lines if not line.lstrip().startswith(("Test Suites", "Test Files"))]
    summary = "; ".join(line.strip("= \t") for line in lines)
    passed, failed = _total(_PASSED, summary), _total(_FAILED, summary)
    if ran := _RAN.search(output):
        passed, summary = int(ran[1]), f"Ran {ran[1]} tests, OK"
    if not is_test_command(call.command) and (passed is None or only_reads(call.command)):
        return None
    if failed:
        return SuiteRun(call.command, False, passed, summary)
    parts = _parts(call.command)
    if passed and (not has_failed(call) or (len(parts) > 1 and not _runs_tests(parts[-1]))):
        return SuiteRun(call.command, True, passed, summary)
    if line := _FAILURE_LINE.search(output) or _NONE_RAN.search(output):
        return SuiteRun(call.command, False, passed, output[line.start() :].split("\n")[0])
    if _NOT_STARTED.search(output) and "\n" not in output.strip():
        return SuiteRun(call.command, False, None, output.strip())
    if has_failed(call):
        # `pytest | grep FAILED` exits with 1 when nothing failed.
        is_filtered = "".join(parts[-1:]).startswith(("grep", "rg"))
        why = f"exit code {call.exit_code}" if call.exit_code else "it failed"
        return SuiteRun(call.command, None if is_filtered else False, passed, why)
    is_known = call.exit_code == 0 or call.failed is False
    return SuiteRun(call.command, True if is_known else None, passed, summary)


def _total(pattern: re.Pattern[str], summary: str) -> int | None:
    numbers = [int((a or b).replace(",", "")) for a, b in pattern.findall(summary)]
    return sum(numbers) if numbers else None
