"""Write the plugin's manifests, from the hosts' own folders, and its lesson-writing skill.

python scripts/plugin.py
"""

import json
import re
from pathlib import Path

from afterword.core.options import all_options
from afterword.hosts import NAMES
from afterword.hosts.plugin import load_plugin

ROOT = Path(__file__).resolve().parents[1]
SOURCE = ROOT / "src" / "afterword"
SKILLS = SOURCE / "setup" / "templates" / "skills"  # those that `init` installs too
FINDING_THE_COMMAND = (
    "If `afterword` is not on PATH, use the plugin's: "
    "`../../bin/afterword`, from this skill's folder."
)
FOLDERS = [f"XDG_{name}_HOME" for name in ("CACHE", "CONFIG", "STATE")]


def variables():
    """Those that the hook and the MCP server read, for a host that passes on only what is named."""
    layers = ("core", "hook", "signs", "intake")
    code = "".join(
        path.read_text("utf-8") for name in layers for path in (SOURCE / name).rglob("*.py")
    )
    names = set(re.findall(r'"((?:AFTERWORD|AGENT_SIGNAGE)_[A-Z_]*[A-Z])"', code))
    names |= {option.env for option in all_options() if option.env}
    return sorted({*names, *FOLDERS} - {"AFTERWORD_PROGRAM"})


def files():
    manifests = {}
    for plugin in filter(None, map(load_plugin, NAMES)):
        manifests |= plugin.manifests(variables())
    texts = {path: json.dumps(content, indent=2) + "\n" for path, content in manifests.items()}
    for skill in SKILLS.glob("*/SKILL.md"):
        text = f"{skill.read_text('utf-8')}\n{FINDING_THE_COMMAND}\n"
        texts[f"skills/{skill.parent.name}/SKILL.md"] = text
    return texts


def write():
    for name, text in files().items():
        (ROOT / name).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / name).write_bytes(text.encode())


if __name__ == "__main__":
    write()
