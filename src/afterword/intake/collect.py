"""Take what is new from each source of evidence into the store. Reading commands do this first."""

from collections.abc import Sequence

from afterword.intake.importing import Imported
from afterword.intake.source import Intake, Source
from afterword.intake.sources import journal, signal_files, team, transcripts
from afterword.store.project import Project

# The journal is first: the others attach what they find to the runs that the hook saw.
SOURCES: tuple[Source, ...] = (journal, signal_files, transcripts, team)


def take_in(project: Project, intake: Intake) -> Intake:
    for source in SOURCES:
        source.take_in(project, intake)
    return intake


def collect(project: Project, paths: Sequence[str] = ()) -> Imported:
    """Read what this machine has recorded, and any further `paths`."""
    return take_in(project, Intake(paths)).imported
