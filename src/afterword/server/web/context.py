"""What a route takes from its request."""

from typing import Annotated

from fastapi import Depends, Query, Request

from afterword.learning.decisions import Decider, local_person
from afterword.server.hosting import Hosting
from afterword.store.project import Project


def hosting_of(request: Request) -> Hosting:
    hosting: Hosting = request.app.state.hosting
    return hosting


def _fresh(request: Request) -> Project:
    return hosting_of(request).fresh(request.state.project)


async def _as_stored(request: Request) -> Project:
    return hosting_of(request).project(request.state.project)


def person_of(request: Request) -> str:
    """A name that the caller gave is taken on trust: only the token is checked."""
    if named := getattr(request.state, "person", ""):
        return named
    has_tokens = request.app.state.config.grants
    return "someone with a write token" if has_tokens else local_person(hosting_of(request).own)


def _decider(
    request: Request, by: Annotated[str, Query(description="Who decides, for the record.")] = ""
) -> Decider:
    return Decider(by or person_of(request))


Who = Annotated[Decider, Depends(_decider)]
# The caller's project: with all that has arrived folded in, or just as it is stored.
FreshProject = Annotated[Project, Depends(_fresh)]
StoredProject = Annotated[Project, Depends(_as_stored)]
