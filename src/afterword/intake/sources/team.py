"""What teammates sent by the project's transports."""

from afterword.intake.source import Intake
from afterword.store.project import Project


def take_in(project: Project, intake: Intake) -> None:
    if intake.remote_seconds is not None:
        from afterword.intake.sharing.pull import pull

        intake.imported += pull(project, intake.remote_seconds)
