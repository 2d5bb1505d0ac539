import os
import sys
import sysconfig

import pytest

from afterword.setup import doctor
from tests.support.hooks import Agent

LOCAL = ".claude/settings.local.json"


@pytest.fixture(autouse=True)
def _few_calls(monkeypatch):
    monkeypatch.setattr(doctor, "CALLS", 2)


def files(*folders):
    found = [path for folder in folders for path in folder.rglob("*")]
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in found}


def test_it_fails_only_when_nothing_is_wired_and_still_explains_the_signs(repo, cli):
    result = cli("doctor", "README.md", "--json")
    assert (result.status, result.json["code"]) == (1, "unwired")
    assert all(sign["text"] and not sign["speaks"] for sign in result.json["data"]["signs"])
    cli("init", "--host", "claude")
    result = cli("doctor")
    assert result.status == 0 and "has not run here" in result.out


def test_it_shows_a_sign_and_the_cost_and_changes_nothing(repo, cli, home):
    repo.commit("Add", {"a.py": "<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n", "b.py": "b\n"})
    cli("init", "--host", "claude")
    agent = Agent(repo)
    agent.edit("b.py", "b", "c")
    agent.prompt("No, that is wrong: use the other file.")
    asked = agent.stop()
    before = files(repo.path, home)

    data = cli("doctor", "a.py", "--json").data

    assert files(repo.path, home) == before
    assert [sign["sign"] for sign in data["signs"] if sign["speaks"]] == ["conflict_markers"]
    assert [host["host"] for host in data["hosts"] if host["last_ran"]] == ["claude"]
    cost = data["cost"]
    assert (cost["added_turns"], cost["added_characters"]) == (1, {"checkpoint": len(asked)})
    assert cost["median_ms"] > 0
    assert "conflict_markers" in agent.read("a.py")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        (sys.executable, "/gone/python", "/gone/python, which cannot be found"),
        ('"hooks": {', '"disableAllHooks": true, "hooks": {', "turns all hooks off"),
        ('"hooks": {', '"hooks" {', "line 2 is not valid JSON"),
    ],
)
def test_wiring_that_cannot_work_is_named(old, new, problem, repo, cli, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: None)
    cli("init", "--host", "claude")
    repo.write(LOCAL, (repo.path / LOCAL).read_text().replace(old, new))
    result = cli("doctor")
    assert result.status == 1 and problem in result.out


def test_a_hook_that_outlives_its_environment_is_wired_but_named(repo, cli, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    cli("init", "--host", "claude")
    repo.write(LOCAL, (repo.path / LOCAL).read_text().replace(sys.executable, "/gone/python"))
    result = cli("doctor")
    assert result.status == 0 and "/gone/python, which is gone, so the slower" in result.out


def test_a_setting_that_the_hook_passes_over_is_named(repo, cli):
    cli("init", "--host", "codex")
    repo.write("afterword.toml", 'checkpoint = "sometimes"\n[hook]\nsampel = 1\n')
    result = cli("doctor")
    assert result.status == 0
    assert "hook.sampel" in result.out and "checkpoint must be one of" in result.out
