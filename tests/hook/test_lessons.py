"""An approved lesson is said when its error comes again, and is judged by the sessions since."""

import time

import pytest

from afterword.core.clock import DAY
from tests.support.hooks import Agent, records, set_up
from tests.support.repo import Repo
from tests.support.transcripts import write

LESSONS = """format = 1
[[lesson]]
id = "p-1"
text = "Start the database first."
triggers = ["port … refused"]
"""
REFUSED = (1, "Error: port 5432 refused the connection")
SAID = "This error has an approved lesson: Start the database first."
FAILS = ("shell", "rspec", 127, "sh: rspec: command not found")
WORKS = ("shell", "bundle exec rspec", 0, "done")


@pytest.mark.parametrize("path", ["signals/lessons.toml", ".afterword/lessons.toml"])
def test_it_is_said_once_a_session_with_no_setup_and_no_store(path, repo):
    repo.write(path, LESSONS)
    agent = Agent(repo)
    assert "database" not in agent.start()
    assert SAID in agent.shell("make test", pretend=REFUSED)
    assert SAID not in agent.shell("make check", pretend=REFUSED)
    assert SAID in Agent(repo, session="s2").shell("make test | tail", pretend=(0, REFUSED[1]))
    assert not (repo.path / ".afterword/journal").exists()


@pytest.mark.parametrize(
    ("command", "result"),
    [
        ("make test", (0, REFUSED[1])),
        ("cat test.log | tail", (0, REFUSED[1])),
        ("make test", (1, "Error: the port is taken")),
    ],
)
def test_a_call_that_worked_a_look_at_a_log_and_another_error_get_none(command, result, repo):
    repo.write("signals/lessons.toml", LESSONS)
    assert SAID not in Agent(repo).shell(command, pretend=result)


def test_it_keeps_to_its_programs_is_journalled_and_can_be_switched_off(repo):
    set_up(repo)
    repo.write("signals/lessons.toml", LESSONS + 'programs = ["mix"]\n')
    assert SAID not in Agent(repo).shell("make test", pretend=REFUSED)
    assert SAID in Agent(repo).shell("mix test", pretend=REFUSED)
    assert [said["items"] for said in records(repo, "said") if said["what"] == "lesson"] == [
        ["p-1"]
    ]
    set_up(repo, "[hook]\nlessons = false\n")
    assert SAID not in Agent(repo, session="s2").shell("mix test", pretend=REFUSED)


def test_a_standing_one_is_said_at_the_start(repo):
    repo.write(".afterword/lessons.toml", LESSONS + "standing = true\n")
    assert "- Start the database first." in Agent(repo).start()


@pytest.mark.parametrize("text", ["[[lesson", LESSONS.replace("= 1", "= 2"), "lesson = [1, {}]"])
def test_a_damaged_or_newer_file_says_nothing_and_costs_no_other_lesson(text, repo):
    repo.write("signals/lessons.toml", text)
    repo.write(".afterword/lessons.toml", LESSONS.replace("p-1", "p-2").replace("Start", "Boot"))
    said = Agent(repo).shell("make test", pretend=REFUSED)
    assert (SAID in said, "Boot the database" in said) == (False, True)


def sessions(repo, name, script, number, at):
    for index in range(number):
        write("claude", repo.path, f"{name}{index}", script, at=at + 60 * index)


def approve(repo, cli):
    [draft] = cli("review", "--history", "--json").data["drafts"]
    assert cli("patterns", "apply", draft["id"]).status == 0
    repo.commit("Learn", {})
    return draft


def verdict(cli, name):
    patterns = cli("review", "--history", "--json").data["patterns"]
    return next(pattern for pattern in patterns if pattern["id"] == name)


def test_from_history_to_a_teammates_session_and_to_a_resolved_trouble(repo, cli, tmp_path):
    sessions(repo, "old", [FAILS, WORKS], 8, time.time() - DAY)
    draft = approve(repo, cli)
    repo.git("clone", "-q", ".", tmp_path / "teammate")
    assert draft["text"] in Agent(Repo(tmp_path / "teammate")).shell("rspec", pretend=FAILS[2:])
    sessions(repo, "new", [WORKS], 12, time.time() + 5)
    pattern = verdict(cli, draft["id"])
    assert pattern["state"] == "resolved"
    assert "8 of 8 sessions" in pattern["verification"]["sentence"]
    assert "0 of 12 sessions since" in pattern["verification"]["sentence"]


@pytest.mark.slow
def test_a_standing_line_that_changes_nothing_is_due_to_be_retired(repo, cli):
    sessions(repo, "old", [FAILS, WORKS], 8, time.time() - DAY)
    name = approve(repo, cli)["id"]
    sessions(repo, "new", [FAILS, WORKS], 15, time.time() + 5)
    assert "no less common" in verdict(cli, name)["verification"]["retire"]


def test_a_lesson_that_is_only_said_at_its_error_is_judged_by_second_failures(repo, cli):
    sessions(repo, "quiet", [WORKS], 60, time.time() - 2 * DAY)
    sessions(repo, "old", [FAILS, FAILS, WORKS], 5, time.time() - DAY)
    name = approve(repo, cli)["id"]
    assert not (repo.path / "CLAUDE.md").exists()
    sessions(repo, "new", [FAILS, WORKS], 12, time.time() + 5)
    done = verdict(cli, name)["verification"]
    assert (done["standing"], done["unit"], done["retire"]) == ("resolved", "repeat", None)
