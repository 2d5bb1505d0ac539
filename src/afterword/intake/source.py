"""What every source of evidence offers. A source is one module, listed in `collect.SOURCES`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from afterword.intake.importing import Imported
from afterword.intake.transcripts.history import History
from afterword.store.project import Project


@dataclass(slots=True)
class Intake:
    """What a command asked to have read, and what the sources have taken in so far.

    `paths` are files or folders that the person named. `remote_seconds` is how long a source on
    another machine may take to answer; with None, none is asked.
    """

    paths: Sequence[str] = ()
    reads_history: bool = False
    remote_seconds: float | None = None
    imported: Imported = field(default_factory=Imported)
    history: History | None = None


class Source(Protocol):
    def take_in(self, project: Project, intake: Intake) -> None:
        """Store what is new, if `intake` asks for it, and add the counts and issues there.

        It is called by every command that reads, so it must be quick when it has nothing to do.
        """
