"""Hashes of source files, so that an edit nobody declared still changes an identity.

They cover the user's own code. Installed libraries, files read at run time and environment
variables are outside: list those in a function's `files` or `configuration`.
"""

import ast
import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from afterword.core.errors import AfterwordError
from afterword.measure.canonical import digest

_NOT_SOURCE = {".git", "__pycache__", ".afterword", ".venv", "node_modules", ".DS_Store"}
_LIBRARY = (Path(sysconfig.get_path("stdlib")).resolve(), Path(__file__).resolve().parents[1])


def file_hash(path: str | os.PathLike[str]) -> str:
    """The SHA-256 of a file or a whole folder. Windows line ends in text do not change it."""
    place = Path(path)
    if place.is_dir():
        inside = sorted(entry for entry in place.iterdir() if entry.name not in _NOT_SOURCE)
        return digest({entry.name: file_hash(entry) for entry in inside if entry.exists()})
    try:
        with place.open("rb") as file:
            if b"\0" in (head := file.read(8192)):
                file.seek(0)
                return hashlib.file_digest(file, "sha256").hexdigest()
            return hashlib.sha256((head + file.read()).replace(b"\r\n", b"\n")).hexdigest()
    except OSError as error:
        raise AfterwordError("unreadable", f"Cannot read {place}: {error.strerror}.") from error


def is_users(path: Path) -> bool:
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    return not installed and not any(path.resolve().is_relative_to(root) for root in _LIBRARY)


def with_imports(paths: Iterable[Path]) -> list[Path]:
    """These Python files, and the user's own modules that they import, however indirectly."""
    found = list(dict.fromkeys(path.resolve() for path in paths))
    roots = [_import_root(path) for path in found]
    for path in found:
        if is_users(path):
            fresh = dict.fromkeys(_imported(path, roots))
            found += [other for other in fresh if other not in found and is_users(other)]
    return found


def _import_root(path: Path) -> Path:
    return next((p for p in path.parents if not (p / "__init__.py").exists()), path.parent)


def _imported(path: Path, roots: list[Path]) -> Iterator[Path]:
    try:
        tree = ast.parse(path.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return
    search = [*roots, Path.cwd(), *(Path(entry) for entry in sys.path if entry)]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names, folders = [alias.name for alias in node.names], search
        elif isinstance(node, ast.ImportFrom):
            module = node.module or ""
            names = [module, *(f"{module}.{alias.name}" for alias in node.names)]
            folders = list(path.parents)[node.level - 1 : node.level] if node.level else search
        else:
            continue
        for name in names:
            stems = (folder.joinpath(*name.split(".")) for folder in folders)
            files = (f for s in stems for f in (Path(f"{s}.py"), s / "__init__.py") if f.is_file())
            if file := next(files, None):
                yield file.resolve()
