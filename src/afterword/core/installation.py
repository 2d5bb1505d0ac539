"""How this copy was installed, and so which command adds an extra to it.

No command names afterword without its source: it is in no index, where the name may be another's.
"""

import json
import re
import sys
import tomllib
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from afterword.core.errors import AfterwordError
from afterword.core.text import command

_BARE = re.compile(r"[\w.:/\\-]+")


def command_to_add(extra: str) -> str:
    home = Path(sys.prefix)
    try:
        ours = metadata.distribution("afterword")
    except metadata.PackageNotFoundError:
        return _line("pip", "install", f".[{extra}]")
    requirements = [line.partition(";") for line in ours.requires or ()]
    needs = [need.strip() for need, _, when in requirements if extra in re.split("['\"]", when)]
    if (home / "pipx_metadata.json").exists():
        return _line("pipx", "inject", home.name, *needs)
    if again := _as_uv_tool(home / "uv-receipt.toml", ours, extra):
        return _line("uv", "tool", "install", *again)
    if (ours.read_text("INSTALLER") or "").strip() == "uv":
        return _line("uv", "pip", "install", "--python", sys.executable, *needs)
    if find_spec("pip") is None:  # another Python's pip filled this environment
        return _line("pip", "--python", sys.executable, "install", *needs)
    return _line(sys.executable, "-m", "pip", "install", *needs)


def _as_uv_tool(receipt: Path, ours: metadata.Distribution, extra: str) -> list[str]:
    """uv drops whatever an install does not name, so the extras that it has are named again."""
    try:
        tool, *others = tomllib.loads(receipt.read_text("utf-8"))["tool"]["requirements"]
        origin = json.loads(ours.read_text("direct_url.json") or "")  # PEP 610
        source = origin["url"]
    except (OSError, ValueError, KeyError):
        return []
    if any(set(other) - {"name", "extras", "specifier"} for other in others):
        return []  # it has a source of its own, and its bare name might fetch something else
    if checkout := origin.get("vcs_info"):
        revision = checkout.get("requested_revision")
        source = f"{checkout['vcs']}+{source}" + (f"@{revision}" if revision else "")
    if "subdirectory" in origin:
        source += f"#subdirectory={origin['subdirectory']}"
    words = [f"--with={_requirement(other)}{other.get('specifier', '')}" for other in others]
    words += ["--editable"] if "editable" in tool else []
    return [*words, f"{_requirement(tool, extra)} @ {source}"]


def _requirement(entry: dict[str, str], *more: str) -> str:
    extras = ",".join(sorted({*entry.get("extras", ()), *more}))
    return entry["name"] + (f"[{extras}]" if extras else "")


def _line(*words: str) -> str:
    if sys.platform != "win32":
        return command(*words)
    # cmd and PowerShell both take double quotes, and both would take a bare `>` for a redirection.
    return " ".join(word if _BARE.fullmatch(word) else f'"{word}"' for word in words)


def missing_extra(extra: str, purpose: str) -> AfterwordError:
    return AfterwordError(
        "missing_extra",
        f"{purpose} needs the `{extra}` extra, which is not installed.",
        f"Run: {command_to_add(extra)}",
    )
