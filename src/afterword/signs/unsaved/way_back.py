"""The way back as one event sees it: a copy before the call, and a sign after it."""

from __future__ import annotations

import os

from afterword.core.errors import AfterwordError
from afterword.core.gitfiles.repository import Repository
from afterword.core.options import signs as options
from afterword.signs.catalog import built_in
from afterword.signs.evaluate import measured
from afterword.signs.sign import UNCOPIED, Loss
from afterword.signs.target import Gap, Subject
from afterword.signs.unsaved.guard import Guard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from afterword.signs.catalog import Catalog
    from afterword.signs.evaluate import Reading
    from afterword.signs.target import Call
    from afterword.signs.unsaved.change import Change
    from afterword.signs.unsaved.snapshot import Look


class WayBack:
    """`is_watched` says that the call's end will show what it did, so nothing need be foreseen."""

    def __init__(self, call: Call, reports_back: bool) -> None:
        self.call = call
        self.guard = Guard(call)
        self.is_watched = False
        self._looks: list[Look] = []
        self._changes: list[Change] = []
        if not (call.settings[options.COPIES] and call.settings[options.COPY_DAYS]):
            return
        try:
            if call.is_over:
                self._changes = self.guard.after()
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
