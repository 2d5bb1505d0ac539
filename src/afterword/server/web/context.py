"""What a route takes from its request."""

from typing import Annotated

from fastapi import Depends, Request

from afterword.server.hosting import Hosting
from afterword.store.project import Project


def hosting_of(request: Request) -> Hosting:
    hosting: Hosting = request.app.state.hosting
    return hosting


def _fresh(request: Request) -> Project:
    return hosting_of(request).fresh(request.state.project)


async def _as_stored(request: Request) -> Project:
    return hosting_of(request).project(request.state.project)


# The caller's project: with all that has arrived folded in, or just as it is stored.
FreshProject = Annotated[Project, Depends(_fresh)]
StoredProject = Annotated[Project, Depends(_as_stored)]
