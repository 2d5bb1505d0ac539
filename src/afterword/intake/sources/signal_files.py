"""Signals in `.signals/`, and in the files and folders that the person named."""

import os

from afterword.intake.importing import Importer, signal_folders
from afterword.intake.source import Intake
from afterword.store import signals
from afterword.store.project import Project


def take_in(project: Project, intake: Intake) -> None:
    importer = Importer(project, signals.stamps(project.store))
    for path in (*filter(os.path.isdir, signal_folders(project.places)), *intake.paths):
        importer.path(path)
    intake.imported += importer.finish()
