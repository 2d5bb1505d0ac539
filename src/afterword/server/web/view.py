"""What every page of the dashboard has: its address, which holds all its filters, and a Board."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse

from afterword.core.errors import AfterwordError
from afterword.learning.trust.drift import OverTime
from afterword.server.views.board import FACETS, Board, Scope
from afterword.server.web.context import hosting_of
from afterword.server.web.rendering import render
from afterword.store.project import Project

T = TypeVar("T")

ROOT = "/dashboard"
# The filters that go along from page to page.
_CARRIED = ("project", "window", *FACETS)


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: Sequence[T]
    number: int
    last: int
    total: int


class View:
    def __init__(self, request: Request) -> None:
        self._request = request
        self.query = {name: value for name, value in request.query_params.items() if value}
        self.name = request.url.path.removeprefix(ROOT).strip("/")

    @cached_property
    def board(self) -> Board:
        scope = Scope(*(self.query.get(name, "") for name in FACETS))
        project, window = self._request.state.project, self.query.get("window")
        return hosting_of(self._request).board(project, window, scope)

    @property
    def project(self) -> Project:
        return hosting_of(self._request).project(self._request.state.project)

    @property
    def fresh_project(self) -> Project:
        return hosting_of(self._request).fresh(self._request.state.project)

    @cached_property
    def drift(self) -> OverTime | None:
        return hosting_of(self._request).drift(self._request.state.project)

    @property
    def title(self) -> str:
        return hosting_of(self._request).title(self._request.state.project)

    def to(self, page: str = "", /, **filters: object) -> str:
        """The address of a page, with this one's window and scope."""
        carried = {name: self.query.get(name) for name in _CARRIED}
        given = {name: value for name, value in (carried | filters).items() if value}
        path = f"{ROOT}/{page}".rstrip("/")
        return f"{path}?{urlencode(given, safe=':', errors='replace')}" if given else path

    def but(self, **changes: object) -> str:
        """This page's address with some filters changed. None takes one away."""
        filters: dict[str, Any] = {**self.query, "page": None, **changes}
        return self.to(self.name, **filters)

    def choice(self, name: str, allowed: Sequence[str]) -> str | None:
        value = self.query.get(name)
        if value is not None and value not in allowed:
            raise AfterwordError("usage", f"The filter {name} is one of {', '.join(allowed)}.")
        return value

    def paged(self, items: Sequence[T], size: int = 50) -> Page[T]:
        asked = self.query.get("page", "1")
        last = max(1, -(-len(items) // size))
        number = min(max(int(asked[:9]), 1), last) if asked.isdecimal() else 1
        return Page(items[(number - 1) * size : number * size], number, last, len(items))

    def show(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        return page_of(render(f"dashboard/{template}.html", view=self, **values), status)


def page_of(html: str, status: int = 200) -> HTMLResponse:
    return HTMLResponse(html.encode(errors="replace"), status, {"Cache-Control": "no-store"})
