"""What every request passes first: its site, its token, its rate and its size."""

import base64
import math
import sqlite3
import threading
import time
from collections import deque
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from afterword.server.web.config import (
    ANY_PROJECT,
    IN_MEMORY,
    Grant,
    ServerConfig,
    digest,
    is_loopback,
)
from afterword.signals.protocol import MAX_HTTP_BODY_BYTES

MINUTE = 60.0
_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE requests (caller TEXT NOT NULL, at REAL NOT NULL);
CREATE INDEX by_caller ON requests (caller, at);
CREATE INDEX by_time ON requests (at);
"""


def create_counts(path: str) -> None:
    """Once, before the workers start."""
    with closing(sqlite3.connect(path)) as counts:
        counts.executescript(_SCHEMA)


class RateLimit:
    """SQLite gives the workers one count, and a lock that dies with its holder, on any system."""

    def __init__(self, most: int, path: str) -> None:
        self._most = most
        self._lock = threading.Lock()
        self._counts = sqlite3.connect(path, check_same_thread=False)
        self._counts.executescript(_SCHEMA if path == IN_MEMORY else "PRAGMA synchronous = OFF")

    def __del__(self) -> None:
        self._counts.close()

    def wait(self, caller: str, now: float) -> float:
        """Seconds until the caller may ask again; or 0, and then this request is counted."""
        with self._lock, self._counts as counts:
            # The second term is for a clock that was set back.
            stale = "DELETE FROM requests WHERE at <= ? OR at > ?"
            counts.execute(stale, (now - MINUTE, now + MINUTE))
            nth = "SELECT at FROM requests WHERE caller = ? ORDER BY at DESC LIMIT 1 OFFSET ?"
            if oldest := counts.execute(nth, (caller, self._most - 1)).fetchone():
                return min(float(oldest[0]) + MINUTE - now, MINUTE)
            counts.execute("INSERT INTO requests VALUES (?, ?)", (caller, now))
        return 0.0


OPEN_PATHS = ("/", "/health", "/openapi.json")
# One route carries both reads and writes; each of its tools checks `state.rights` for itself.
MIXED_PATHS = ("/mcp", "/mcp/")
_EVERYTHING = [Grant(ANY_PROJECT, frozenset({"read", "write"}))]
_SAFE_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        b"base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


class Refused(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        self.response = JSONResponse({"message": message}, status, headers)


class Guard:
    """Leaves the caller's `project` and `rights` in the request's state."""

    def __init__(self, app: ASGIApp, config: ServerConfig, default_project: str) -> None:
        self._app = app
        self._config = config
        self._default = default_project
        self._limit = RateLimit(config.rate, config.counts)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_SAFE_HEADERS]
            await send(message)

        headers = Headers(scope=scope)
        try:
            self._check_site(scope, headers)
            if "\x00" in scope["path"] or b"%00" in scope["query_string"]:
                raise Refused(400, "The address holds a NUL character.")
            if scope["path"] not in OPEN_PATHS:
                self._admit(scope, headers)
            receive = await _within_size(headers, receive)
        except Refused as refused:
            await refused.response(scope, receive, send_safely)
            return
        await self._app(scope, receive, send_safely)

    def _check_site(self, scope: Scope, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        # A page can point its own name at 127.0.0.1; the Host header then still shows that name.
        if not self._config.grants and not is_loopback(_without_port(host)):
            raise Refused(403, "Without a token, this server answers only as localhost.")
        origin = headers.get("origin")
        is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if (origin and origin.lower().partition("://")[2] != host) or (is_foreign and not is_link):
            raise Refused(403, "A page on another site may not use this server.")

    def _admit(self, scope: Scope, headers: Headers) -> None:
        key = digest(_token(headers.get("authorization", "")))
        grants = self._config.grants.get(key) if self._config.grants else _EVERYTHING
        address = (scope.get("client") or ("",))[0]
        self._count(f"{key if grants and self._config.grants else ''} {address}")
        if not grants:
            scheme = "Basic" if "text/html" in headers.get("accept", "") else "Bearer"
            challenge = {"WWW-Authenticate": f'{scheme} realm="afterword"'}
            raise Refused(401, "Send a token: as a bearer, or as the password.", challenge)
        query = parse_qs(scope["query_string"].decode("latin-1"))
        own = next((grant.project for grant in grants), ANY_PROJECT)
        project = (
            query.get("project", [""])[0]
            or headers.get("x-afterword-project")
            or (self._default if own == ANY_PROJECT else own)
        )
        rights = {r for g in grants if g.project in (project, ANY_PROJECT) for r in g.rights}
        needed = "read" if scope["method"] in ("GET", "HEAD") else "write"
        if needed not in rights and not (rights and scope["path"] in MIXED_PATHS):
            raise Refused(403, f"This token may not {needed} that project.")
        readable = [grant.project for grant in grants if "read" in grant.rights]
        scope.setdefault("state", {}).update(project=project, rights=rights, readable=readable)

    def _count(self, caller: str) -> None:
        if self._config.rate and (wait := self._limit.wait(caller, time.time())):
            message = f"Over {self._config.rate:,} requests a minute."
            raise Refused(429, message, {"Retry-After": str(math.ceil(wait))})


def _without_port(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _token(authorization: str) -> str:
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() != "basic":
        return value.strip() if scheme.lower() == "bearer" else ""
    try:
        user, _, password = base64.b64decode(value).decode().partition(":")
    except ValueError:
        return ""
    return password or user


async def _within_size(headers: Headers, receive: Receive) -> Receive:
    """Read the body, whether or not it states its length, and offer it again."""
    too_large = Refused(413, f"A request may take {MAX_HTTP_BODY_BYTES:,} bytes.")
    stated = headers.get("content-length", "0")
    if not stated.isdecimal() or len(stated) > 12 or int(stated) > MAX_HTTP_BODY_BYTES:
        raise too_large
    messages: deque[Message] = deque()
    size = 0
    while not messages or messages[-1].get("more_body"):
        messages.append(await receive())
        size += len(messages[-1].get("body", b""))
        if size > MAX_HTTP_BODY_BYTES:
            raise too_large

    async def replay() -> Message:
        return messages.popleft() if messages else await receive()

    return replay
