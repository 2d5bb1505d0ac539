"""Put a proposal's branch on the forge, and nothing else: no one's work is sent or overwritten."""

import os

from afterword.clients.forges.forge import Forge
from afterword.core.errors import AfterwordError
from afterword.core.git import git

SECONDS = 120.0
_QUIETLY = ("-q", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")


def forge_git(forge: Forge, root: str, *args: str, seconds: float = SECONDS) -> str:
    """No hook runs, since it would see the token, and no redirect is followed."""
    scope = f"http.{forge.repository.git_url}"
    settings = [
        (f"{scope}.extraHeader", ""),  # drops one that a CI's checkout left in the clone
        (f"{scope}.extraHeader", f"Authorization: Basic {forge.session.basic}"),
        (f"{scope}.followRedirects", "false"),
        ("credential.helper", ""),
        ("core.hooksPath", os.devnull),
    ]
    given = os.environ.get("GIT_CONFIG_COUNT", "")
    first = int(given) if given.isdecimal() else 0
    env = {"GIT_CONFIG_COUNT": str(first + len(settings)), "GIT_ASKPASS": ""}
    for number, (key, value) in enumerate(settings, first):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    try:
        return git(root, *args, timeout=seconds, env=env)
    except AfterwordError as error:
        if "could not read Username" in error.cause:
            cause = f"{forge.repository.host} refused the token for `git {args[0]}`."
            raise AfterwordError("bad_token", cause, "It needs rights to the code.") from None
        raise AfterwordError(error.code, forge.session.without_token(error.cause)) from None


def fetch(forge: Forge, root: str, *wanted: str) -> None:
    """Commits by id, or refspecs. No ref is written but those that a refspec names."""
    forge_git(forge, root, "fetch", *_QUIETLY, "--prune", forge.repository.git_url, *wanted)


def remote_tips(forge: Forge, root: str, *branches: str) -> dict[str, str]:
    """The commit of each of these branches that the forge has."""
    refs = {f"refs/heads/{name}": name for name in branches}
    listed = forge_git(forge, root, "ls-remote", forge.repository.git_url, *refs)
    pairs = (line.partition("\t") for line in listed.splitlines())
    return {refs[ref]: commit for commit, _, ref in pairs if ref in refs}
