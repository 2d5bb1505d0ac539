"""The agents' own transcripts of this project, which are read only when the person asks."""

from afterword.intake.source import Intake
from afterword.store.project import Project


def take_in(project: Project, intake: Intake) -> None:
    if intake.reads_history:
        from afterword.intake.transcripts.learn import read_history

        intake.history = read_history(project)
        intake.imported.issues += intake.history.issues
