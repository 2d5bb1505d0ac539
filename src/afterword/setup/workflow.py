"""The scheduled workflow for GitHub Actions."""

import re
from importlib import resources
from pathlib import Path
from urllib.parse import urlsplit

from afterword.core.errors import AfterwordError
from afterword.core.files import create_file
from afterword.core.paths import Places
from afterword.core.text import printable, read_text

PATH = ".github/workflows/afterword.yml"
# Nothing that YAML, a shell or an Actions expression would act on.
_PLAIN = re.compile(r"[\w./:@+~%=#& -]+")
_SCP = re.compile(r"(\w++@[\w.-]++):(.+)")
_WANTED = "Give afterword's git URL, with @TAG if you like, or its path inside this repository."


def write_workflow(places: Places, source: str) -> bool:
    """Returns whether the file is new. One that says something else is never replaced."""
    if not places.is_git:
        raise AfterwordError("no_repository", "A workflow needs a git repository.")
    template = resources.files("afterword.setup").joinpath("templates", "workflow.yml")
    text = template.read_text("utf-8").replace("@SOURCE@", _requirement(places, source.strip()))
    path = Path(places.root, PATH)
    if create_file(path, text.encode()):
        return True
    if read_text(path) != text:
        raise AfterwordError(
            "exists", f"{PATH} exists and differs; it was kept.", "Edit it, or delete it first."
        )
    return False


def _requirement(places: Places, source: str) -> str:
    """What pip is given. It is never a bare name, which pip would look for in an index."""
    if scp := _SCP.fullmatch(source):
        source = f"ssh://{scp[1]}/{scp[2].lstrip('/')}"
    requirement = _from_url(source) if "://" in source else _from_path(places, source)
    if not _PLAIN.fullmatch(requirement):
        raise AfterwordError("usage", "The source has characters that it cannot have.", _WANTED)
    return requirement


def _from_url(url: str) -> str:
    try:
        parts = urlsplit(url.removeprefix("git+"))
    except ValueError:
        raise AfterwordError("usage", "The source is no URL.", _WANTED) from None
    if parts.scheme not in ("https", "ssh") or not parts.hostname:
        raise AfterwordError("usage", "The source must be an https or ssh URL.", _WANTED)
    if parts.password or (parts.username and parts.scheme == "https"):
        raise AfterwordError("usage", "The URL holds a credential, and the file is committed.")
    is_package = parts.path.endswith((".whl", ".tar.gz", ".zip"))
    return url if is_package or url.startswith("git+") else f"git+{url}"


def _from_path(places: Places, name: str) -> str:
    path, root = Path(name).resolve(), Path(places.root).resolve()
    if not (path.is_file() or (path / "pyproject.toml").is_file()):
        cause = f"{printable(name, 80)!r} is neither a package file nor a project's folder."
        raise AfterwordError("not_found", cause, _WANTED)
    if not path.is_relative_to(root):
        cause = f"{printable(name, 80)} is outside this repository, so the runner will not have it."
        raise AfterwordError("usage", cause, _WANTED)
    return f"./{path.relative_to(root).as_posix()}"
