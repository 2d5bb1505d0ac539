"""How a server is set up. Tokens come from the environment, and are never shown."""

import hashlib
import ipaddress
import os
import re
from dataclasses import dataclass, field

from afterword.core.errors import AfterwordError
from afterword.server.hosting import PROJECT_NAME

IN_MEMORY = ":memory:"
ANY_PROJECT = "*"
MIN_TOKEN_CHARACTERS = 8
_RIGHTS = {"read": {"read"}, "write": {"write"}, "all": {"read", "write"}}
_VARIABLES = {
    "AFTERWORD_SERVER_TOKEN": "all",
    "AFTERWORD_SERVER_READ_TOKEN": "read",
    "AFTERWORD_SERVER_WRITE_TOKEN": "write",
}
_BY_PROJECT = "AFTERWORD_SERVER_TOKENS"


@dataclass(frozen=True, slots=True)
class Grant:
    project: str
    rights: frozenset[str]


@dataclass(frozen=True, slots=True)
class ServerConfig:
    """`tasks` is off, on, or execute. `rate` is requests a minute for each caller; 0 is any.

    `counts` is the file in which several workers count them. `accept` says where an accepted lesson
    goes: `working-tree` or `pull-request`, and by default the second where there are tokens.
    """

    root: str
    rate: int = 600
    tasks: str = "off"
    counts: str = IN_MEMORY
    accept: str = ""
    grants: dict[str, list[Grant]] = field(default_factory=lambda: read_grants(), repr=False)

    @property
    def opens_pull_requests(self) -> bool:
        return self.accept == "pull-request" if self.accept else bool(self.grants)


def digest(token: str) -> str:
    """Tokens are looked up by their hash, so that the time taken tells nothing of them."""
    return hashlib.sha256(token.encode()).hexdigest()


def read_grants() -> dict[str, list[Grant]]:
    """What each token may do, by its digest."""
    entries = [
        (name, ANY_PROJECT, right, os.environ[name].strip())
        for name, right in _VARIABLES.items()
        if os.environ.get(name, "").strip()
    ]
    for entry in filter(None, re.split(r"[\s,]+", os.environ.get(_BY_PROJECT, ""))):
        project, right, token = [*entry.split(":", 2), "", ""][:3]
        if right not in _RIGHTS or not (project == ANY_PROJECT or PROJECT_NAME.fullmatch(project)):
            cause = f"Each entry of {_BY_PROJECT} must be PROJECT:read|write|all:TOKEN."
            raise AfterwordError("bad_settings", cause)
        entries.append((_BY_PROJECT, project, right, token))
    grants: dict[str, list[Grant]] = {}
    for name, project, right, token in entries:
        if len(token) < MIN_TOKEN_CHARACTERS:
            cause = f"A token in {name} has fewer than {MIN_TOKEN_CHARACTERS} characters."
            raise AfterwordError("bad_settings", cause)
        grants.setdefault(digest(token), []).append(Grant(project, frozenset(_RIGHTS[right])))
    return grants


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
