"""The projects that one server holds, kept apart, and the work that it does between requests."""

import functools
import logging
import os
import re
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from afterword.core.errors import AfterwordError
from afterword.core.paths import Places
from afterword.intake.collect import collect
from afterword.intake.sharing.push import push
from afterword.learning.find_patterns import choose_window, update_patterns
from afterword.learning.trust.drift import OverTime
from afterword.learning.trust.query import over_time
from afterword.server.background_job import Chore
from afterword.server.views.board import Board, Scope
from afterword.store import runs, windowed
from afterword.store.project import Project
from afterword.supervisor.project import task_files

PROJECT_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
COLLECT_EVERY_SECONDS = 1.0
DRIFT_EVERY_SECONDS = 600.0
FEW_ROWS, WAIT_SECONDS = 5_000, 20.0
PUSH_EVERY_SECONDS = 30.0

_log = logging.getLogger("afterword")


class Hosting:
    """`own` is the project that the server was started in. Any other has only what was sent."""

    def __init__(self, own: Project, collect_every: float = COLLECT_EVERY_SECONDS) -> None:
        self.own = own
        self.default = own.store.project
        self._collecting = Chore(collect_every)
        self._grouping: dict[str, Chore] = defaultdict(Chore)
        self._drifting: dict[str, Chore] = defaultdict(lambda: Chore(DRIFT_EVERY_SECONDS))
        self._drift: dict[str, OverTime] = {}

    def project(self, name: str) -> Project:
        if name == self.default:
            return self.own
        if not PROJECT_NAME.fullmatch(name):
            cause = "A project's name is up to 64 letters, digits, dots, dashes and underscores."
            raise AfterwordError("usage", cause)
        folder = os.path.join(self.own.places.state, "projects", name.encode().hex())
        project = Project(Places(folder), store=replace(self.own.store, project=name))
        project.settings = self.own.settings
        return project

    def title(self, name: str) -> str:
        """What to call a project. One that nobody named goes by its folder."""
        is_unnamed = name == self.default == "default"
        return os.path.basename(self.own.places.main) if is_unnamed else name

    def fresh(self, name: str) -> Project:
        """The project, with all that has arrived folded into its runs. Use it for reading."""
        project = self.project(name)
        if project is self.own:
            self._collecting.ask(lambda: collect(project), 0 if self._collecting.is_slow else None)
        elif os.path.isdir(project.places.signals):
            collect(project)
        runs.fold(project.store)
        return project

    def board(self, name: str, window: str | None = None, scope: Scope | None = None) -> Board:
        project = self.fresh(name)

        def regroup() -> None:
            work = functools.partial(update_patterns, project, register=False)
            _ask(self._grouping[name], work, project, "notes")

        return Board(project, choose_window(project, window), scope or Scope(), regroup)

    def drift(self, name: str) -> OverTime | None:
        """Over all time, as an alarm needs. None until a large store's is first worked out."""
        project = self.project(name)

        def work() -> None:
            self._drift[name] = over_time(project)

        _ask(self._drifting[name], work, project, "runs")
        return self._drift.get(name)

    def keep_house(self, stop: threading.Event) -> None:
        """Fold what arrives and drain the own project's outbox, until `stop` is set."""
        said: set[str] = set()
        pause = 0.0
        while not stop.wait(pause):
            pause = PUSH_EVERY_SECONDS
            try:
                troubles = {i.message for i in push(self.fresh(self.default), pause).issues}
                for name in runs.projects_to_fold(self.own.store):
                    runs.fold(replace(self.own.store, project=name))
                task_files(self.own).sweep()
            except (AfterwordError, OSError) as error:
                troubles = {str(error)}
            for trouble in troubles - said:
                _log.warning("afterword: %s", trouble)
            said = troubles


def _ask(
    chore: Chore, work: Callable[[], object], project: Project, reads: Literal["runs", "notes"]
) -> None:
    """The work reads a whole table, so a request waits for it only while that is small."""
    is_large = windowed.has_more_than(project.store, reads, FEW_ROWS)
    chore.ask(work, 0 if is_large else WAIT_SECONDS, rest=is_large)
