"""The Project: what every use case starts from."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from afterword.core.options.store import DATABASE_URL, PROJECT
from afterword.core.paths import Places, find_places
from afterword.core.progress import SILENT, Progress
from afterword.core.settings import Settings

if TYPE_CHECKING:
    from afterword.store.database import Store


class Project:
    """One repository or folder, with its settings and its store, which opens on first use."""

    def __init__(
        self, places: Places, progress: Progress = SILENT, store: "Store | None" = None
    ) -> None:
        self.places = places
        self.progress = progress
        if store is not None:
            self.store = store

    @cached_property
    def settings(self) -> Settings:
        return Settings(self.places)

    @cached_property
    def store(self) -> "Store":
        from afterword.store.database import open_store

        url = self.settings[DATABASE_URL]
        location = url or os.path.join(self.places.make_state(), "store.db")
        return open_store(location, self.settings[PROJECT])

    def __enter__(self) -> "Project":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if "store" in vars(self):
            self.store.close()


def open_project(
    start: str | os.PathLike[str] | None = None, progress: Progress = SILENT
) -> Project:
    """The project around `start`, by default the working directory. Nothing is created yet."""
    return Project(find_places(os.fspath(start) if start else None), progress)
