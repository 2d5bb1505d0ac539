"""A source as a project of its own, in a private clone with no checkout."""

import contextlib
import json
import os
import posixpath
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from afterword.clients.forges.branches import SECONDS, forge_git
from afterword.clients.forges.forge import Forge
from afterword.clients.git.refs import LOCAL, REMOTE
from afterword.clients.git.tree import Tree
from afterword.core.errors import AfterwordError
from afterword.core.files import Lock, replace_file
from afterword.core.git import git
from afterword.core.options import forge as forge_options
from afterword.core.options import patterns, share
from afterword.core.options.skills import POOL
from afterword.core.options.store import DATABASE_URL, PROJECT
from afterword.core.paths import Places
from afterword.core.settings import Option, Settings
from afterword.intake.transports.git import unattended_git
from afterword.learning.lessons.inventory import project_refs
from afterword.learning.lessons.merge_history import lesson_history
from afterword.learning.lessons.proposal import BRANCH_PREFIX
from afterword.skills.installed import VERSIONS_FILE
from afterword.skills.source import Source, forge_of
from afterword.skills.targets import find_skills
from afterword.store.project import Project

T = TypeVar("T")

# The source's own decisions, which a project reads from its checkout.
_CHECKED_OUT = ("afterword.toml", "signals/dismissed.toml")


class _SourceSettings(Settings):
    """The source's own, but for where things are read from and sent to, which the caller fixes."""

    __slots__ = ("_fixed",)

    def __init__(self, places: Places, fixed: Mapping[Option[Any], object]) -> None:
        super().__init__(places, sealed=True)
        self._fixed: Mapping[Option[Any], Any] = fixed

    def __getitem__(self, option: Option[T]) -> T:
        value: T = self._fixed[option] if option in self._fixed else super().__getitem__(option)
        return value

    def is_withheld(self, option: Option[Any]) -> bool:
        return False  # sealed: its guarded settings never count, so there is nothing to trust


@contextlib.contextmanager
def source_project(project: Project, source: Source, *, offline: bool) -> Iterator[Project]:
    """Brought up to date first, unless `offline`."""
    project.places.make_state()
    places = Places(source.folder(project.places), is_git=True)
    os.makedirs(places.root, exist_ok=True)
    with contextlib.ExitStack() as stack:
        stack.enter_context(Lock(places.root + ".lock", SECONDS))
        if forge := forge_of(project, source):
            stack.callback(forge.close)
        if not offline:
            _fetch(places.root, source, forge)
        elif not os.path.exists(places.root + VERSIONS_FILE):
            raise AfterwordError("not_read", "It has not been fetched yet.")
        clone = stack.enter_context(Project(places, project.progress))
        clone.settings = _SourceSettings(places, _fixed(project, source, forge))
        if not offline:
            _list_versions(clone)
        yield clone


def _fixed(project: Project, source: Source, forge: Forge | None) -> dict[Option[Any], object]:
    ours = project.settings
    fixed: dict[Option[Any], object] = {DATABASE_URL: "", PROJECT: source.pool_name}
    fixed |= {share.API: ours[share.API]} if ours[share.API] else {POOL: [source.url]}
    fixed[patterns.EMBEDDINGS] = ours[patterns.EMBEDDINGS]
    if folder := ours[patterns.MODEL_DIR]:
        fixed[patterns.MODEL_DIR] = os.path.join(project.places.root, os.path.expanduser(folder))
    if forge:
        fixed[forge_options.KIND] = forge.repository.kind
        fixed[forge_options.URL] = forge.repository.url
    return fixed


def _fetch(root: str, source: Source, forge: Forge | None) -> None:
    url = forge.repository.git_url if forge else source.url

    def ask(*args: str) -> str:
        return forge_git(forge, root, *args) if forge else unattended_git(root, SECONDS, *args)

    git(root, "init", "-q")
    said = ask("ls-remote", "--symref", url, "HEAD").split()
    if said[:1] != ["ref:"]:
        raise AfterwordError("not_read", "It has no default branch.")
    name = said[1].removeprefix(LOCAL)
    wanted = (f"+{LOCAL}{one}:{REMOTE}origin/{one}" for one in (name, f"{BRANCH_PREFIX}*"))
    ask("fetch", "-q", "--prune", "--no-tags", "--no-auto-gc", url, *wanted)
    git(root, "config", "remote.origin.url", url if forge else source.shown)
    git(root, "symbolic-ref", f"{REMOTE}origin/HEAD", f"{REMOTE}origin/{name}")
    # Only the source's branches count: one left here would hide that a person changed theirs.
    stale = git(root, "for-each-ref", "--format=delete %(refname)", LOCAL)
    git(root, "update-ref", "--stdin", stdin=os.fsencode(stale + "\n" * bool(stale)))
    tree = Tree(root, git(root, "rev-parse", f"{REMOTE}origin/{name}"))
    for path in _CHECKED_OUT:
        if path in tree.paths:
            replace_file(os.path.join(root, path), tree.read([path])[0], durable=False)
        else:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(os.path.join(root, path))


def _list_versions(clone: Project) -> None:
    """By these a plain copy is known, however old it is."""
    branch = project_refs(clone).defaults[0]
    history = lesson_history(clone, branch)
    by_folder: dict[str, set[str]] = {}
    for version in history.versions:
        folder = posixpath.basename(posixpath.dirname(version.path))
        by_folder.setdefault(folder, set()).update(version.hashes)
    known = {
        name: sorted(by_folder.get(posixpath.basename(posixpath.dirname(skill.path)), ()))
        for skill in find_skills(Tree(clone.places.root, branch.commit))
        for name in skill.names
    }
    replace_file(clone.places.root + VERSIONS_FILE, json.dumps(known).encode(), durable=False)
