"""Each wired command, run the way that its host composes it."""

import json
import os
import subprocess
import sys

import pytest

from afterword.hook.wiring import commands
from afterword.hosts import NAMES, load_host
from tests.support.tools import need_tool

PAYLOAD = '{"prompt": "it is $HOME"}'
ECHO = '#!/bin/sh\necho "$@"\n/bin/cat\nexit 2\n'
PIPED = "Get-Content -LiteralPath payload.json -Raw | & {{ $input | {} }}"


@pytest.fixture
def program(tmp_path, monkeypatch):
    """It stands for the hook: it prints what it gets, and exits with the status that denies."""
    path = tmp_path / "it\u2019s 'our' $bin" / commands.PROGRAM
    path.parent.mkdir()
    path.write_text(ECHO)
    path.chmod(0o755)
    (tmp_path / "payload.json").write_text(PAYLOAD)
    monkeypatch.setattr(commands, "launcher", lambda: [str(path)])
    monkeypatch.setenv("PATH", os.pathsep.join([str(path.parent), "/usr/bin", "/bin"]))
    monkeypatch.chdir(tmp_path)
    return path


def wired(name, platform, scope="project", *, may_name_paths=False):
    host = load_host(name)
    event = next(event for event, word in host.events.items() if word == "pre")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        entry = commands.entry(host, event, scope, may_name_paths=may_name_paths)
    return entry["hooks"][0] if "hooks" in entry else entry


def run(*words, stdin=PAYLOAD):
    done = subprocess.run(words, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("may_name_paths", [True, False])
def test_cursors_here_document_reaches_the_hook(may_name_paths, program):
    line = wired("cursor", "linux", may_name_paths=may_name_paths)["command"]
    script = f"{line} <<'END'\n{PAYLOAD}\nEND"
    assert PAYLOAD in run("sh", "-c", script, stdin="")
    assert PAYLOAD in run("sh", "-c", line)
    program.unlink()
    assert run("sh", "-c", script, stdin="") == ""


def test_the_hook_on_path_stands_in_for_a_launcher_that_an_upgrade_removed(program, monkeypatch):
    monkeypatch.setattr(commands, "launcher", lambda: [sys.executable, "python3.0/launch.py"])
    line = wired("claude", "linux", may_name_paths=True)["command"]
    assert run("sh", "-c", line) == f"--host claude --event pre --scope project\n{PAYLOAD}"


@pytest.mark.parametrize("name", ["codex", "copilot"])
def test_shared_wiring_is_the_same_from_any_system_and_serves_both(name):
    entry = wired(name, "linux", "shared")
    assert entry == wired(name, "win32", "shared")
    assert entry[load_host(name).windows_key].startswith("try { & afterword-hook --host")


@pytest.mark.parametrize("name", NAMES)
def test_no_windows_command_needs_what_windows_powershell_lacks(name):
    entry = wired(name, "win32", may_name_paths=True)
    line = entry[load_host(name).windows_key or "command"]
    assert "||" not in line and "/dev/null" not in line and line.endswith("; exit 0")


def test_claudes_windows_command_runs_in_git_bash(program):
    assert PAYLOAD in run("bash", "-c", wired("claude", "win32", may_name_paths=True)["command"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "may_name_paths"),
    [("claude", True), ("codex", True), ("copilot", False), ("cursor", True), ("cursor", False)],
)
def test_powershell_passes_the_payload_on_and_never_fails(name, may_name_paths, program):
    entry = wired(name, "win32", may_name_paths=may_name_paths)
    line = entry[load_host(name).windows_key or "command"]
    if name == "cursor":
        line = PIPED.format("& " + line if line.startswith("'") else line)
    shell = (need_tool("powershell/bin/pwsh"), "-NoProfile", "-NonInteractive", "-Command", line)
    printed = run(*shell)
    if name != "claude":  # PowerShell runs that one only for Copilot, which has its own
        flags, payload = printed.splitlines()[:2]
        assert flags == f"--host {name} --event pre --scope project"
        assert json.loads(payload) == json.loads(PAYLOAD)
    program.unlink()
    assert run(*shell) == ""
