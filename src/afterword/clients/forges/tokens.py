"""A forge's token, from the environment or from `gh`."""

import os
import shutil
import subprocess
from urllib.parse import urlsplit

from afterword.clients.address import key_from
from afterword.clients.forges.repository import Repository
from afterword.core.errors import AfterwordError
from afterword.core.search_path import program

TOKEN = "AFTERWORD_FORGE_TOKEN"


def find_token(repository: Repository, own: tuple[str, ...], seconds: float) -> tuple[str, str]:
    """The token, and the name of its source. `own` are the variables of that kind of forge."""
    variables = (TOKEN, *_variables(repository, own))
    for variable in variables:
        if token := key_from(variable):
            return token, variable
    is_github = repository.kind == "github"
    if is_github and (token := _from_gh(repository.host, seconds)):
        return token, "`gh auth status`"
    remedy = f"Set {' or '.join(variables[:2])}{', or run `gh auth login`' * is_github}."
    raise AfterwordError("no_token", f"There is no token for {repository.host}.", remedy)


def _variables(repository: Repository, own: tuple[str, ...]) -> tuple[str, ...]:
    """As with `gh`, github.com's token does not go to an Enterprise server, but in its own CI."""
    host = repository.host
    is_its_ci = urlsplit(os.environ.get("GITHUB_SERVER_URL", "")).netloc == host
    if repository.is_hosted_github:
        return "GH_TOKEN", "GITHUB_TOKEN"
    return own + ("GH_TOKEN", "GITHUB_TOKEN") * is_its_ci


def _from_gh(host: str, seconds: float) -> str:
    if not (gh := shutil.which(program("gh"))):
        return ""
    try:
        done = subprocess.run(
            [gh, "auth", "token", "--hostname", host],
            input=b"",
            capture_output=True,
            timeout=seconds,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    token = done.stdout.decode(errors="replace").strip()
    return token if not done.returncode and token.isascii() and token.isprintable() else ""
