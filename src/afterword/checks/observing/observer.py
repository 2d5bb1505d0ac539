"""Follow one session from its first prompt on, and say what each step teaches."""

from __future__ import annotations

import os

from afterword.checks.observing.corrections import from_prompt
from afterword.checks.observing.false_claims import ClaimLog
from afterword.checks.observing.fixes import Fixes
from afterword.checks.observing.observation import Observation
from afterword.checks.testlog import has_failed
from afterword.core.moment import ToolCall
from afterword.shell.command_shape import read_form


class Observer:
    """`task` numbers the runs as the hook does: after a commit, a prompt opens the next.

    One that `joins_late` has missed the session's start.
    """

    def __init__(self, root: str, *, joins_late: bool = False) -> None:
        self.root = root
        self.task = 1
        self.has_committed = False
        self.has_worked = joins_late
        self._fixes = Fixes()
        self._log = ClaimLog(is_partial=joins_late)

    def prompt(self, text: str) -> list[Observation]:
        self.task += self.has_committed
        self.has_committed = False
        return from_prompt(text, is_opening=not self.has_worked)

    def call(self, call: ToolCall) -> list[Observation]:
        self.has_worked = True
        if call.action in ("read", "search"):
            return []
        if "git " in call.command and " commit" in call.command and not has_failed(call):
            form = read_form(call.command.partition("\n")[0][:400])
            self.has_committed |= "git commit" in (*form.steps, form.gist)
        call.path = call.path.removeprefix(self.root + os.sep)
        found = self._fixes.see(call, self.root)
        self._log.add(call)
        return [found] if found else []

    def final_message(self, text: str) -> list[Observation]:
        self.has_worked = True
        return self._log.check(text)
