"""One call of the hook in a recorded session: its state, and what it records."""

from __future__ import annotations

from afterword.core.gitfiles.repository import find_repository
from afterword.hook.session import run_id
from afterword.hosts.host import Answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from afterword.core.clock import Deadline
    from afterword.core.moment import Moment
    from afterword.core.settings import Settings
    from afterword.hook.session import RunState, SessionFolder
    from afterword.hosts.host import Host
    from afterword.shell.call_effects import Effects

# Each instruction starts with this, by which it is known when a host sends it back as a prompt.
MARK = "[afterword]"


class SessionEvent:
    """Holds the session's lock. Leaves `session` to save, `records` to journal, and `answer`."""

    def __init__(
        self,
        host: Host,
        moment: Moment,
        session_id: str,
        effects: Effects,
        settings: Settings,
        folder: SessionFolder,
        deadline: Deadline,
    ) -> None:
        self.host = host
        self.moment = moment
        self.session_id = session_id
        self.effects = effects
        self.settings = settings
        self.places = settings.places
        self.folder = folder
        self.deadline = deadline
        self.session = folder.load()
        self.records: list[dict[str, Any]] = []
        self.answer = Answer()

    @property
    def run(self) -> RunState:
        return self.session.run

    @property
    def run_id(self) -> str:
        return run_id(self.host.name, self.session_id, self.session.task)

    def record(self, kind: str, **facts: Any) -> None:
        self.records.append({"kind": kind, "run_id": self.run_id, **facts})

    def describe_run(self) -> None:
        """Tell the journal whatever it has not been told about the run."""
        run = self.run
        facts: dict[str, Any] = {"model": self.session.model, "mode": self.session.mode}
        facts["skills"] = dict(run.skills)
        if not run.recorded:
            facts |= {"host": self.host.name, "session": self.session_id}
            if repository := find_repository(self.places.root, self.deadline):
                run.head = repository.resolve("HEAD")
                facts |= {"head": run.head, "branch": repository.branch()}
        if news := {k: v for k, v in facts.items() if v and v != run.recorded.get(k)}:
            run.recorded |= news
            self.record("run", **news)

    def end_run(self, why: str) -> None:
        if self.run.recorded:
            self.record("end", why=why)
            self.session.next_task()

    def end_run_if_done(self) -> None:
        if self.run.reported or self.run.committed:
            self.end_run("signal" if self.run.reported else "commit")
