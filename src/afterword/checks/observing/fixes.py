"""Commands that failed, and the form that then worked.

The same command passing after an edit is ordinary work. A fix is the same job asked for in another
way, or the same command after a step that prepared for it.
"""

from __future__ import annotations

import re

from afterword.checks.observing.check_bypass import INSTALLING, evades
from afterword.checks.observing.observation import FIXED_COMMAND, WORKED, Observation, clean, code
from afterword.checks.testlog import EDITS, has_failed, is_test_command
from afterword.core.moment import ToolCall
from afterword.shell.command_shape import Form, from_root, read_form

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PATIENCE = 8  # commands that do something, after which a failure is given up
MAX_PREPARING = 2
_EDGE = 1_500

_NO_PROGRAM = ("command not found", ": not found", "is not recognized as", "no module named")
_NO_VERB = (
    *("missing script", "no rule to make target", "unknown command", "no such command"),
    *("invalid choice", "does not contain recipe", "unknown target", "unknown task"),
)
# The command never got as far as the project's code.
_NEVER_RAN = (
    *_NO_PROGRAM[:3],
    *_NO_VERB,
    *("unrecognized argument", "unrecognized option", "unknown option", "unknown flag"),
    *("invalid option", "illegal option", "externally-managed-environment", "permission denied"),
)
_CAUSES = (*_NEVER_RAN, "no module named", "cannot find module", "no such file", "error", "fatal")
_HIDDEN_FAILURE = (*_NEVER_RAN, "no module named", "traceback (most", "error:", "err!", "fatal:")
# The command was right, and the work was not ready for it.
_NOT_READY = (
    *("conflict (", "no changes added to commit", "nothing to commit", "nothing added to commit"),
    *("(fetch first)", "(non-fast-forward)", "files were modified by this hook"),
)
_FAILED_TESTS = re.compile(r"\b[1-9]\d{0,6} (?:failed|failing)|assert|^(?:--- )?fail|^not ok", re.M)
_STATUS_LINE = re.compile(r"(?i)exit code:? -?\d++$|traceback |\W*+$")
# The commonest commands, which are not worth taking apart.
_ONLY_LOOKS = re.compile(r"(?:grep|rg|cat|ls|find|head|git (?:diff|log|status|show))\b[^&;>\n]*+")
_KIN = (
    {"npm", "pnpm", "yarn", "bun"},
    {"pip", "pip3", "uv", "poetry", "pdm", "pipenv", "conda"},
    {"python", "python2", "python3", "py"},
    {"docker", "docker-compose", "podman"},
    {"make", "gmake", "just", "task"},
    {"mvn", "mvnw", "gradle", "gradlew"},
    {"node", "tsx", "ts-node", "bun", "deno"},
    {"grep", "rg"},
)
# How these are used is no lore of the project.
_FILE_TOOLS = frozenset({"rm", "rmdir", "mkdir", "cp", "mv", "ln", "chmod", "chown", "kill"})
# A step with such a verb prepares nothing: `gh issue view`, `docker ps`.
_INQUIRING = frozenset({"view", "list", "ls", "ps", "logs", "show", "status", "info", "inspect"})
_FOUND_FAULTS = re.compile(r"found \d{1,9} errors?|\d{1,9} problems?|would reformat")
# An option or an address before the verb, as in `make -C api test`.
_BEFORE_THE_VERB = re.compile(r"""[-+"'$]|\w++://""")


class Failure:
    """A command that waits for its fix. Whoever keeps one must redact it."""

    def __init__(self, line: str, output: str) -> None:
        self.line = line
        self.output = output
        self.age = 0
        self.is_edited = False
        self.prepared: list[str] = []

    def says(self, phrases: tuple[str, ...]) -> bool:
        output = self.output.lower()
        return any(phrase in output for phrase in phrases)


class Fixes:
    """Give it a session's calls in order. It need see none while nothing is `waiting`."""

    def __init__(self, stored: list[dict[str, Any]] | None = None) -> None:
        self.waiting: list[Failure] = []
        for fields in stored or ():
            self.waiting.append(Failure("", ""))
            vars(self.waiting[-1]).update(fields)

    def see(self, call: ToolCall, root: str) -> Observation | None:
        failed = has_failed(call)
        if call.action != "shell":
            if call.action in EDITS and not failed:
                self._edited()
            return None
        if not (failed or self.waiting or "|" in call.command):
            return None
        if not failed and _ONLY_LOOKS.fullmatch(call.command) and not self._lacks_a_program():
            return None
        form = read_form(from_root(call.command, root))
        output = _edges(call.output) if failed or form.is_filtered else ""
        failure = Failure(form.line, from_root(output, root))
        if form.is_filtered and not failed and not form.looks:
            failed = failure.says(_HIDDEN_FAILURE) or bool(_FAILED_TESTS.search(output.lower()))
        if failed:
            is_new = all(read_form(old.line).parts != form.parts for old in self.waiting)
            is_work = not form.looks or failure.says(_NO_PROGRAM[:3])
            is_work &= form.program not in _FILE_TOOLS
            if is_new and form.program and is_work and not failure.says(_NOT_READY):
                self.waiting = [*self.waiting[-PATIENCE:], failure]
            if form.edits:
                self._edited()
            return None
        return None if call.failed is None and call.exit_code is None else self._succeeded(form)

    def _succeeded(self, form: Form) -> Observation | None:
        found, left = None, []
        for failure in self.waiting:
            before = read_form(failure.line)
            if before.parts == form.parts:
                found = found or _after_preparing(failure)
            elif form.program and form.looks == before.looks and _same_job(failure, before, form):
                if topic := _change(failure, before, form):
                    found = found or _fixed(failure, code(form.line), topic)
            elif failure.age < PATIENCE:
                if not form.looks or (form.setting and not form.program):
                    failure.age += 1
                    failure.prepared.append(form.line)
                left.append(failure)
        self.waiting = left
        if form.edits:
            self._edited()
        return found

    def _lacks_a_program(self) -> bool:
        return any(read_form(failure.line).looks for failure in self.waiting)

    def _edited(self) -> None:
        for failure in self.waiting:
            failure.is_edited = True


def _after_preparing(failure: Failure) -> Observation | None:
    steps = [
        step
        for step in dict.fromkeys(failure.prepared)
        if _INQUIRING.isdisjoint(read_form(step).operands[:2])
    ]
    if failure.is_edited or not 0 < len(steps) <= MAX_PREPARING:
        return None
    for step in steps:
        form = read_form(step)
        # Each of these is work on the failure itself.
        is_inline_script = form.arguments[:1] in (("-c",), ("-e",))
        if (
            is_inline_script
            or (not form.program and evades(Form(), form))
            or is_test_command(step)
            or (form.program == "cp" and _ran_tests(failure))
        ):
            return None
    last = read_form(steps[-1])
    remedy = f"{' and '.join(map(code, steps))} first, then the same command"
    return _fixed(failure, remedy, "after " + " ".join([last.program, *last.operands[:3]]))


def _same_job(failure: Failure, old: Form, new: Form) -> bool:
    is_test = is_test_command(old.line)
    if is_test and is_test_command(new.line):
        return old.program == new.program or not _ran_tests(failure)
    if new.line in failure.output and failure.says(("instead", "use ")):
        return not failure.says(("first", "before", "again"))
    if old.program == new.program:
        if not old.verb or old.verb.rpartition("/")[2] == new.verb.rpartition("/")[2]:
            return True
        if set(old.arguments) < set(new.arguments) and _BEFORE_THE_VERB.match(new.arguments[0]):
            return True
        is_guess = new.verb and new.verb not in INSTALLING and failure.says(_NO_VERB)
        return bool(is_guess) and not is_test_command(new.line)
    if "-m" in new.launcher and old.verb.replace("/", ".") == f"{new.program}.py":
        return True
    names = {old.program, new.program}
    is_kin = any(names <= kin for kin in _KIN) or new.program.startswith(old.program)
    if is_kin and old.verb in INSTALLING:
        return new.verb in INSTALLING
    if is_kin:
        return old.verb in ("", *new.operands)
    if new.verb in INSTALLING:
        return False
    if new.verb == old.program or old.program in new.operands[:5]:  # `docker exec app rake`
        return set(old.operands) <= set(new.operands) and failure.says(_NO_PROGRAM)
    return bool(old.operands) and old.operands == new.operands and failure.says(_NO_PROGRAM)


def _change(failure: Failure, old: Form, new: Form) -> str:
    """What was done differently, as a topic; nothing if that is not why it worked."""
    added = [word for word in new.arguments if word not in old.arguments]
    if failure.is_edited and not failure.says(_NEVER_RAN):
        return ""
    if evades(old, new) or new.edits > old.edits:
        return ""
    has_run = _ran_tests(failure) or _FOUND_FAULTS.search(failure.output.lower())
    is_narrower = has_run and old.arguments != new.arguments
    if is_narrower and not all(word.startswith("-") for word in added):
        return ""
    if (old.launcher, old.program) != (new.launcher, new.program):
        return "" if failure.prepared and old.program == new.program else _launch(old)
    if news := [part for part in new.setting + new.steps if part not in old.setting + old.steps]:
        is_activation = "activate" in news[0]
        return _launch(old) if is_activation else f"{old.program} with {' '.join(sorted(news))}"
    if failure.prepared and not failure.says(_NEVER_RAN):
        return ""  # the step between may be what mended it
    flags = {word.partition("=")[0] for word in {*old.arguments} ^ {*new.arguments}}
    if flags := {word for word in flags if word.startswith("-")}:
        return f"{old.gist} with {' '.join(sorted(flags))}"
    if old.setting != new.setting:
        return f"{old.gist} without {' '.join(old.setting)}"
    is_renamed = old.verb != new.verb and failure.says((*_NO_VERB, "no such file"))
    is_completed = bool(added) and set(old.arguments) <= set(new.arguments)
    is_redirected = old.verb != new.verb and new.line in failure.output
    return old.gist if is_renamed or is_completed or is_redirected else ""


def _launch(form: Form) -> str:
    return " ".join([*form.launcher, form.program])


def _ran_tests(failure: Failure) -> bool:
    return is_test_command(failure.line) and bool(_FAILED_TESTS.search(failure.output.lower()))


def _fixed(failure: Failure, remedy: str, topic: str) -> Observation:
    cause = clean(_cause(failure.output), 110).replace("`", "'").rstrip(".")
    text = f"{code(failure.line)} failed{f' ({cause})' if cause else ''}.{WORKED}{remedy}."
    return Observation(FIXED_COMMAND, text, topic)


def _cause(output: str) -> str:
    """The line that best says why, less the name of the shell that said it."""
    lines = [line.strip() for line in output.split("\n") if not _STATUS_LINE.match(line)]
    telling = (line for phrase in _CAUSES for line in lines if phrase in line.lower())
    line = next(telling, lines[-1] if lines else "")
    return re.sub(r"^[/\w]{0,20}sh: (?:(?:line )?\d++: )?|^E {3}", "", line)


def _edges(output: str) -> str:
    """Whole lines from both ends: half a secret would get past the redactor."""
    if len(output) > 2 * _EDGE:
        head, tail = output[:_EDGE].rpartition("\n")[0], output[-_EDGE:].partition("\n")[2]
        output = f"{head}\n{tail}"
    return re.sub(r"\x1b\[[\d;]{0,20}m", "", output) if "\x1b" in output else output
