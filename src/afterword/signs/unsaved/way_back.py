"""The way back as one event sees it: a copy before the call, and a sign after it."""

from __future__ import annotations

import os
import time

from afterword.core.errors import AfterwordError
from afterword.core.gitfiles.repository import Repository
from afterword.core.options import signs as options
from afterword.signs.catalog import built_in
from afterword.signs.evaluate import measured
from afterword.signs.sign import UNCOPIED, UNFINISHED, Loss
from afterword.signs.target import Gap, Subject
from afterword.signs.unsaved.guard import Guard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from afterword.signs.catalog import Catalog
    from afterword.signs.evaluate import Reading
    from afterword.signs.target import Call
    from afterword.signs.unsaved.change import Change
    from afterword.signs.unsaved.snapshot import Look

# Later than this, what went is as likely to be a person's doing.
_LATE_SECONDS = 600


def late_readings(call: Call) -> list[Reading]:
    """At the next call, what went since a command began that was cut short or left running."""
    from afterword.core.moment import Moment, ToolCall
    from afterword.shell.call_effects import read_call
    from afterword.signs.catalog import Catalog
    from afterword.signs.target import Call
    from afterword.signs.unsaved.guard import describe

    notes, moment = call.memory.session, call.moment
    key, command, cwd, began = notes.get(UNFINISHED, call.memory.agent)
    notes.drop(UNFINISHED, call.memory.agent)
    if time.time() - began > _LATE_SECONDS:
        return []
    tool = ToolCall("shell", "shell", command=command, id=key)
    end = Moment("after_tool", host=moment.host, session=moment.session, cwd=cwd, tool=tool)
    earlier = Call(end, tool, read_call(tool, cwd), call.settings, call.memory, call.deadline)
    readings = WayBack(earlier, True, is_late=True).readings(Catalog(call.settings))
    for loss in [reading.finding for reading in readings if isinstance(reading.finding, Loss)]:
        loss.during = describe(tool)
        loss.fact = loss.fact.replace("during this call", f"after `{loss.during[:80]}` began", 1)
    return readings


class WayBack:
    """`is_watched` says that the call's end will show what it did, so nothing need be foreseen."""

    def __init__(self, call: Call, reports_back: bool, is_late: bool = False) -> None:
        self.call = call
        self.guard = Guard(call)
        self.is_watched = False
        self._looks: list[Look] = []
        self._changes: list[Change] = []
        if not (call.settings[options.COPIES] and call.settings[options.COPY_DAYS]):
            return
        try:
            if call.is_over:
                self._changes = self.guard.after(is_last=not (is_late or _runs_on(call)))
                if not is_late and not _runs_on(call):
                    call.memory.session.drop(UNFINISHED, call.memory.agent)
            else:
                self._looks = self.guard.before()
                self.is_watched = reports_back or bool(call.memory.session.get("reports back"))
        except (OSError, AfterwordError):
            self._looks = []

    @property
    def is_crowded(self) -> bool:
        return self.guard.is_crowded

    def readings(self, catalog: Catalog) -> list[Reading]:
        """Before the call, what has no copy. After it, what was lost."""
        call, readings = self.call, []
        for look in self._looks:
            if look.gap:
                repo = Repository(look.root, look.common, look.common, None)
                gap = Gap(call, repo, look.gap, look.left_out)
                readings += [measured(rule, gap) for rule in catalog.on(UNCOPIED[0])]
        if self._changes and (loss := self._loss(catalog)):
            readings.append(measured(built_in(loss.rule), Subject(call, loss.repo), loss))
        return [reading for reading in readings if reading.finding]

    def finish(self, readings: list[Reading]) -> None:
        """What these signs have a copy of already is not spoken of again at the call's end."""
        losses = [r.finding for r in readings if isinstance(r.finding, Loss)]
        paths = [os.path.split(path) for loss in losses for path in loss.paths]
        told = [os.path.join(os.path.realpath(folder), name) for folder, name in paths]
        told += [tip for loss in losses for _, tip, _ in loss.branches]
        try:
            self.guard.remember(self._looks, told)
            if self._looks and self.is_watched and _means_to_edit(self.call):
                tool, memory = self.call.tool, self.call.memory
                note = (tool.id, tool.command, self.call.moment.cwd, self.guard.now)
                memory.session.put(note, UNFINISHED, memory.agent)
        except OSError:
            return

    def _loss(self, catalog: Catalog) -> Loss | None:
        tool = self.call.tool
        is_quoted_edit = tool.action == "edit" and 0 < len(tool.old.splitlines()) <= 3
        # A restore has itself saved what it replaced.
        if is_quoted_edit or (tool.action == "shell" and "signs restore " in tool.command):
            return None
        from afterword.signs.unsaved.losses import Judge

        judges = [Judge(self.guard, change) for change in self._changes]
        try:
            judged = [(judge, works) for judge in judges if (works := judge.works())]
        except (OSError, AfterwordError):  # the routine copy is listed all the same
            return None
        if not judged:
            return None
        from afterword.signs.unsaved.report import report

        for judge, works in judged:
            replaced = [w.name for w in works if w.now and w.kind == "file"]
            self.guard.adopt(judge.change, replaced)
        return report(judged, catalog.off)


def _means_to_edit(call: Call) -> bool:
    """Of any other command, it cannot be told whether it or a person removed what went later."""
    if call.tool.action != "shell" or not call.effects.opaque:
        return False
    from afterword.shell.classify import EDITS, classify_program

    return EDITS in map(classify_program, call.effects.commands)


def _runs_on(call: Call) -> bool:
    """Codex gives no status of a command that has ended either."""
    tool = call.tool
    has_no_status = tool.failed is None and tool.exit_code is None and call.moment.host != "codex"
    return (has_no_status or tool.command.rstrip().endswith("&")) and _means_to_edit(call)
