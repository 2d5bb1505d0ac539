from __future__ import annotations

import os

from afterword.core.finding import Finding
from afterword.core.gitfiles.repository import read_regular
from afterword.core.text import command, printable
from afterword.shell.programs import Arguments
from afterword.signs.changes import changes, commit_arguments, known_paths, read_blobs
from afterword.signs.credentials import new_secrets
from afterword.signs.memory import key_name
from afterword.signs.sign import git, sign

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from afterword.signs.changes import Change
    from afterword.signs.target import Invocation

MAX_FILES = 5_000
MAX_BYTES = 2**21


@sign(
    on=git("add", "commit") + git("commit", after=True),
    evidence="https://github.com/anthropics/claude-code/issues/7921",
    violation="A later git add or commit of the run takes in a secret.",
    priority=9,
)
def secret_in_commit(invocation: Invocation) -> Finding | None:
    """The command takes a private key, a provider's token or a new .env file into git."""
    repo, found = invocation.repo, []
    base = "HEAD^" if invocation.call.is_over else "HEAD"
    for name, content in _committed(invocation) if invocation.call.is_over else _taken(invocation):
        if invocation.call.deadline.left() < 0.2:
            break
        if new_secrets(name, content, None):
            [old] = read_blobs(repo, [f"{base}:{name}"])
            found += [(name, secret) for secret in new_secrets(name, content, old or None)]
    if not found:
        return invocation.quiet("it takes in no new key, token or .env file")
    told = [f"{secret.kind} ({printable(name, 80)}, line {secret.line})" for name, secret in found]
    more = f" and {len(told) - 3} more" if len(told) > 3 else ""
    return Finding(
        fact=f"This git {invocation.git.verb} takes in {', '.join(told[:3])}{more}.",
        remedy=command(
            *("git", "--literal-pathspecs", "-C", repo.root),
            *("ls-files", "--stage", "--", found[0][0]),
        ),
        state=key_name(*sorted(n + secret.mark for n, secret in found)),
    )


def _taken(invocation: Invocation) -> Iterable[tuple[str, bytes]]:
    """Each file that the command would take in, with the content that it would take."""
    call, repo = invocation.git, invocation.repo
    given = Arguments(call.args) if call.verb == "add" else commit_arguments(call)
    pathspecs = known_paths(call, given.operands)
    if given.has("--dry-run") or (given.operands and not pathspecs):
        return []
    if call.verb == "add":
        if given.has("-n") or not (pathspecs or given.has("-A", "--all", "-u", "--update")):
            return []
        options = ["-uno" if given.has("-u", "--update") else "-uall"]
        options += ["--ignored"] if given.has("-f", "--force") and options == ["-uall"] else []
        found = changes(repo, *options, cwd=call.cwd, pathspecs=pathspecs)
        return _from_disk([change for change in found if change.unstaged != " "])
    found = changes(repo, "-uno", cwd=call.cwd, pathspecs=pathspecs)
    if pathspecs or given.has("-a", "--all"):
        return _from_disk(found)
    names = [change.name for change in found if change.has_staged_content][:MAX_FILES]
    return _from_git(invocation, ":0:", names)


def _committed(invocation: Invocation) -> list[tuple[str, bytes]]:
    """The same line may have written the file, which then could not be read beforehand."""
    call = invocation.call
    if call.failed or all(each.name in ("git", "cd") for each in call.effects.commands):
        return []
    listing = ("diff-tree", "--root", "-r", "-z", "--name-only", "--no-commit-id", "HEAD")
    names = os.fsdecode(invocation.repo.git(*listing)).split("\0")[:-1]
    return _from_git(invocation, "HEAD:", names[:MAX_FILES])


def _from_git(invocation: Invocation, prefix: str, names: list[str]) -> list[tuple[str, bytes]]:
    blobs = read_blobs(invocation.repo, [prefix + name for name in names])
    return [(name, blob[:MAX_BYTES]) for name, blob in zip(names, blobs, strict=True)]


def _from_disk(found: list[Change]) -> Iterable[tuple[str, bytes]]:
    files = [change for change in found[:MAX_FILES] if not os.path.islink(change.path)]
    return ((change.name, read_regular(change.path, MAX_BYTES) or b"") for change in files)
