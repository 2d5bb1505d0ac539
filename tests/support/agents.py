"""Run a real coding agent, offline, against a scripted model. `rig/rig.py` lists the steps."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.support.tools import need_program, need_tool, unavailable

HOSTS = ("claude", "codex", "gemini", "copilot")
RIG = Path(__file__).parent / "rig" / "rig.py"


@dataclass
class AgentRun:
    """`requests` holds, as text, each body that the CLI sent to the model."""

    requests: list[str]
    stdout: str
    stderr: str
    turns: int
    tools: set[str]

    def first_request_with(self, text):
        """The index of the first request that holds `text`, or None."""
        return next((i for i, request in enumerate(self.requests) if text in request), None)

    def was_sent(self, text):
        return self.first_request_with(text) is not None


def manage(host, repo, *args):
    """One of the CLI's own commands, such as `plugin install`."""
    return run_agent(host, repo, None, args=args, on_path=False)


def run_agent(
    host, repo, script, *, prompt="Do the task.", env=None, args=(), on_path=True, flags=()
):
    """One headless session in `repo`, with the test's HOME and none of its other variables.

    With `on_path`, the agent finds this environment's `afterword` and `afterword-hook`.
    `flags` are the rig's own.
    """
    prefix = need_tool(f"clis/node_modules/.bin/{host}").parents[2]
    if sys.platform != "linux":
        unavailable("Linux, for a network namespace")
    folders = [os.path.dirname(need_program(name)) for name in ("node", "git", "unshare")]
    folders = [
        *([os.path.dirname(sys.executable)] if on_path else []),
        *folders,
        "/usr/bin",
        "/bin",
    ]
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        (out / "script.json").write_text(json.dumps(script or []))
        command = [sys.executable, "-B", RIG, "run", "--host", host, "--prefix", prefix]
        command += ["--repo", repo.path, "--home", Path.home(), "--script", out / "script.json"]
        command += ["--out", out, "--prompt", prompt, "--timeout", "400"]
        command += ["--manage"] * (script is None)
        command += [f"--env={name}={value}" for name, value in (env or {}).items()]
        command += [f"--arg={argument}" for argument in args]
        command += flags
        path = {"PATH": os.pathsep.join(folders)}
        done = subprocess.run(command, env=path, capture_output=True, text=True)
        if "unshare: " in done.stderr:
            unavailable(f"a network namespace ({done.stderr.strip()})")
        assert (out / "result.json").exists(), done.stderr
        stdout, stderr = ((out / name).read_text() for name in ("stdout.txt", "stderr.txt"))
        assert done.returncode == 0, stdout + stderr
        bodies = [*map(json.loads, (out / "requests.jsonl").read_text().splitlines())]
        turns = json.loads((out / "result.json").read_text())["turns"]
        requests = ["\n".join(_strings(body)) for body in bodies]
        return AgentRun(requests, stdout, stderr, turns, {*_tool_names(bodies)})


def _tool_names(bodies):
    for tool in (tool for body in bodies for tool in body.get("tools") or ()):
        for declared in tool.get("functionDeclarations", [tool.get("function", tool)]):
            yield declared.get("name") or declared.get("type")


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
