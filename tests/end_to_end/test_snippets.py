"""The manual's set-up snippets, as they stand, on a machine with a write token and no history."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import zipfile

import pytest
from ruamel.yaml import YAML

from tests.support.fleet import machine
from tests.support.server import Server
from tests.support.tools import ROOT, need_program, need_tool

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the snippets are for POSIX shells")

WRITE, READ = "w" * 24, "r" * 24
LESSONS = """<!-- afterword:lessons:start format=1 -->
- Rebuild the route index first. <!-- afterword:lesson p-0a1b2c3d runs=3 -->
<!-- afterword:lessons:end -->
"""
# Calls the hook that was wired, reports as the hook asks, and then fails.
AGENT = """#!/usr/bin/env python3
import json, os, re, subprocess
with open(os.path.expanduser("~/.claude/settings.json")) as file:
    hook = json.load(file)["hooks"]["SessionStart"][0]["hooks"][0]["command"]
event = json.dumps({"session_id": "s", "cwd": os.getcwd(), "hook_event_name": "SessionStart"})
env = {**os.environ, "CLAUDE_CODE_SESSION_ATTENDED": "0"}
told = subprocess.check_output(hook, shell=True, input=event, text=True, env=env)
print(told := json.loads(told)["hookSpecificOutput"]["additionalContext"])
emit = re.search("`([^`]* signals emit [^`]*)`", told)[1].replace(" N", " 4")
subprocess.check_call(emit, shell=True)
raise SystemExit(7)
"""


def snippet(language):
    page = (ROOT / "docs" / "fleet.md").read_text("utf-8")
    return re.search(rf"^```{language}\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)[1]


def as_shell_job():
    return [snippet("sh") + "./run-agent.sh\n"]


def as_workflow():
    steps = YAML(typ="safe").load(snippet("yaml"))["jobs"]["agent"]["steps"]
    assert steps[-1]["if"] == "always()"
    return [step["run"] for step in steps if "run" in step]


@pytest.fixture
def wheel(tmp_path):
    """Stands for the source, so that pip needs no network: it points at this environment."""
    path, about = tmp_path / "afterword-0-py3-none-any.whl", "afterword-0.dist-info"
    site = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n"
    scripts = "afterword = afterword.cli.main:main\nafterword-hook = afterword.hook.main:main\n"
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("afterword.pth", site)
        file.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: afterword\nVersion: 0\n")
        file.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        file.writestr(f"{about}/entry_points.txt", f"[console_scripts]\n{scripts}")
        file.writestr(f"{about}/RECORD", "")
    return path


@pytest.mark.slow
@pytest.mark.parametrize("job", [as_shell_job, as_workflow])
def test_the_agent_is_briefed_and_its_signal_arrives_though_it_fails(job, repo, wheel, tmp_path):
    repo.write("run-agent.sh", AGENT).chmod(0o755)
    repo.commit("Learn", {"AGENTS.md": LESSONS, "run-agent.sh": AGENT})
    repo.commit("Go on", {"a.txt": "a\n"})

    (programs := tmp_path / "bin").mkdir()
    (programs / "python3").symlink_to(os.path.realpath(sys.executable))
    path = os.pathsep.join([str(programs), os.path.dirname(need_program("git")), os.defpath])
    tokens = {"AFTERWORD_SERVER_WRITE_TOKEN": WRITE, "AFTERWORD_SERVER_READ_TOKEN": READ}
    with Server(tmp_path / "server", **tokens) as server:
        env = {"AFTERWORD_API_URL": server.url, "AFTERWORD_API_TOKEN": WRITE, "PATH": path}
        env |= {"AFTERWORD_SOURCE": str(wheel), "RUNNER_TEMP": str(tmp_path), "PIP_NO_INDEX": "1"}
        with machine(repo.shallow_clone, **env) as clone:
            steps = [
                subprocess.run(["sh", "-ec", step], capture_output=True, text=True)
                for step in job()
            ]
            said = "".join(step.stdout + step.stderr for step in steps)
            assert [step.returncode for step in steps if step.returncode] == [7], said
            assert clone.git("status", "--porcelain") == ""
        stored = server.http.get("/v1/signals", headers={"Authorization": f"Bearer {READ}"})
    assert "Rebuild the route index first." in said
    assert [signal["agent_name"] for signal in json.loads(stored.text)["signals"]] == ["claude"]


@pytest.mark.slow
def test_actionlint_accepts_the_workflow(repo):
    repo.write(".github/workflows/agent.yml", snippet("yaml"))
    program = need_tool("actionlint/bin") / "actionlint"
    done = subprocess.run([program], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
