"""Read the team's signals back from each transport that can be read."""

import os

from afterword.core.clock import Deadline
from afterword.core.errors import AfterwordError
from afterword.core.options.store import PROJECT
from afterword.guidance.reply import Issue
from afterword.intake.importing import Imported, Importer
from afterword.intake.sharing.channels import PERSON, close_channels, open_channels, shared_folder
from afterword.intake.transports.transport import Transport
from afterword.store import signals
from afterword.store.project import Project


def pull(project: Project, seconds: float) -> Imported:
    """A transport may take `seconds` to answer. One that fails goes on from there next time."""
    channels, issues = open_channels(project)
    known = signals.stamps(project.store) if channels else {}
    importer = Importer(project, known)
    if os.path.isdir(folder := shared_folder(project)):
        importer.path(folder)
    for transport in (t for c in channels if c.name != PERSON for t in c.transports):
        key = signals.key(f"{transport.name} {transport.target} {project.settings[PROJECT]}")
        try:
            _read(project, transport, importer, key, known.get(key, ""), Deadline(seconds))
        except (AfterwordError, OSError) as error:
            issues.append(Issue("not_read", f"Not read from {transport.name}: {error}"))
    close_channels(channels)
    importer.result.issues += issues
    return importer.finish()


def _read(
    project: Project,
    transport: Transport,
    importer: Importer,
    key: str,
    cursor: str,
    deadline: Deadline,
) -> None:
    for page in transport.receive(cursor, deadline):
        for name, text in page.texts:
            importer.text(text, name, expected=False)
        importer.flush()
        if page.cursor:
            with project.store.write() as connection:
                signals.remember(project.store, connection, {key: page.cursor})
