import time

import pytest
import sqlalchemy as sa

import afterword
from afterword.core.clock import DAY
from afterword.core.paths import user_state
from afterword.hook.session import run_id
from afterword.store.project import open_project
from afterword.supervisor.project import task_files
from afterword.supervisor.task import Task
from tests.support.canaries import MARK, files_holding, holds
from tests.support.hooks import Agent, records, set_up
from tests.support.notes import PROXY
from tests.support.signals import execution


def work(agent, word):
    agent.prompt()
    agent.write(f"{word}.txt", "one\n")
    for _ in range(3):
        agent.shell(f"pytest -k {word}", pretend=(1, f"FAILED {word}\n1 failed"))


@pytest.mark.parametrize("is_last", [True, False])
def test_a_run_leaves_its_session_and_the_other_run_stays(is_last, repo, cli, home):
    set_up(repo)
    agent = Agent(repo)
    agent.start()
    first, second = ("keptword", MARK) if is_last else (MARK, "keptword")
    work(agent, first)
    agent.shell("git add -A && git commit -qm Work")
    work(agent, second)
    assert files_holding(user_state())
    assert cli("signals", "forget", run_id("claude", "s1", 1 + is_last)).status == 0
    assert files_holding(user_state(), repo.path / ".afterword") == []
    assert files_holding(user_state(), mark="failed keptword")


def test_a_session_goes_on_as_a_new_run_and_is_not_accused_for_the_gap(repo, cli):
    set_up(repo, 'checkpoint = "never"')
    agent = Agent(repo)
    agent.start()
    agent.write("a.py", "a = 1\n")
    agent.shell("pytest", pretend=(0, "3 passed"))
    assert cli("signals", "forget", run_id("claude", "s1", 1)).status == 0
    agent.write("b.md", "Notes\n")
    assert agent.stop("All tests pass.") == ""
    assert {record["run_id"] for record in records(repo)} == {run_id("claude", "s1", 2)}


def test_a_waiting_task_is_removed(repo, cli, home):
    set_up(repo)
    gone, kept = (
        afterword.supervise(lambda _: "", f"Describe {word}") for word in (MARK, "keptword")
    )
    assert files_holding(home)
    assert cli("signals", "forget", gone.run_id).status == 0
    assert files_holding(home, repo.path) == files_holding(home, repo.path, mark=gone.run_id) == []
    assert cli("supervise", "show", kept.run_id).status == 0


def test_a_running_task_is_refused_and_a_killed_one_is_removed(repo, cli, home):
    with open_project() as project:
        files, task = task_files(project), Task(MARK)
    with files.hold(task.run_id):
        files.save(task)
        assert cli("signals", "forget", task.run_id, "--json").json["code"] == "task_running"
    assert files_holding(home)
    assert cli("signals", "forget", task.run_id).status == 0
    assert files_holding(home) == []


@pytest.mark.slow
def test_a_run_that_was_graded_shared_and_reviewed_leaves_no_word_and_no_id(
    repo, cli, home, tmp_path_factory, monkeypatch, database_env
):
    team = tmp_path_factory.mktemp("team")
    for name, value in {**database_env, "AFTERWORD_SHARE_FOLDER": str(team)}.items():
        monkeypatch.setenv(name, value)
    set_up(repo)
    repo.commit("Work\n\nRun-Id: gone-run", {"app.py": "a = 1\n"}, at=time.time() - 20 * DAY)
    for run in ("kept-1", "kept-2", "kept-3"):
        afterword.emit(execution(run, notes={"tsg_gap": PROXY[0]}))
    notes = {"tsg_gap": f"{PROXY[0]} at {MARK}", "environment_blockers": f"No key for {MARK}"}
    stuck = {"signal_type": "escalation", "reason": MARK, "severity": "critical", "blocking": False}
    for document in (
        execution("gone-run", notes=notes, model=MARK),
        stuck | {"run_id": "gone-run"},
    ):
        afterword.emit(document)
    assert cli("signals", "grade").status == cli("signals", "push").status == 0
    assert cli("review").status == cli("patterns", "list", "--min-runs", 1).status == 0
    theirs = cli("signals", "show", "gone-run", "--json").data["signals"]
    marks = [MARK, "gone-run", *(signal["signal_id"] for signal in theirs)]
    assert len(theirs) == 3 and all(holds(everything_stored(), mark) for mark in marks)

    assert cli("signals", "forget", "gone-run").status == 0
    places = (repo.path / ".afterword", repo.path / ".signals", home)
    assert [path for mark in marks for path in files_holding(*places, mark=mark)] == []
    # Neither the commit's trailer nor the team's copy brings it back.
    assert cli("signals", "grade").status == cli("review").status == 0
    assert [mark for mark in marks if holds(everything_stored(), mark)] == []
    assert files_holding(*places) == []
    assert holds(everything_stored(), "kept-1")


def everything_stored():
    with open_project() as project, project.store.read() as connection:
        names = sa.inspect(connection).get_table_names()
        tables = [connection.exec_driver_sql(f"SELECT * FROM {name}").all() for name in names]
    return [tuple(row) for table in tables for row in table]  # a Row's own repr is cut short
