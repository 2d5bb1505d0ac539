"""A copy of this checkout, as a user would clone it, and a client for its resident hook."""

import json
import shutil
import subprocess

from afterword.hosts import load_host
from tests.support.tools import ROOT

PARTS = (
    *(".claude-plugin", ".codex-plugin", ".github/plugin", "bin", "hooks", "skills", "src"),
    *(".gitignore", "LICENSE", "README.md", "constraints.txt", "gemini-extension.json"),
    "pyproject.toml",
)


def copy_plugin(folder, *, compiled=False):
    ignore = None if compiled else shutil.ignore_patterns("__pycache__")
    folder.mkdir(parents=True)
    for name in PARTS:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=ignore)
        else:
            shutil.copy(ROOT / name, folder / name)
    return folder


class Resident:
    """The server, spoken to as Claude Code or Codex was seen to."""

    def __init__(self, command, host="claude", **options):
        self.host = load_host(host)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, **pipes, **options)
        self.hello = self.ask("initialize", protocolVersion="2025-06-18")["result"]

    def ask(self, method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def send(self, payload):
        """The hook's answer, parsed; empty if it is silent."""
        names = self.host.resident_fields[payload["hook_event_name"]]
        fields = {name: payload.get(name, "") for name in names}
        if self.host.name == "claude":
            fields = {k: v if isinstance(v, str) else json.dumps(v) for k, v in fields.items()}
        thread = {"threadId": payload.get("agent_id") or payload["session_id"]}
        reply = self.ask("tools/call", name="event", arguments=fields, _meta=thread)
        return json.loads(reply["result"]["content"][0]["text"] or "{}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=30)
