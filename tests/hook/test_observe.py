import os
import time

import pytest

from afterword.core.clock import DAY
from afterword.core.paths import find_places, user_state
from afterword.hook.session import project_folder
from tests.support import transcripts
from tests.support.hooks import Agent, captured, records, send, set_up

NOT_FOUND = (127, "pytest: command not found")


@pytest.fixture(autouse=True)
def _set_up(repo):
    set_up(repo, 'checkpoint = "never"\n')


def seen(repo):
    observed = [record for record in records(repo, "observation") if record["field"] != "session"]
    return [(record["field"], record.get("text") or record.get("refused")) for record in observed]


def stumble(repo, session, **options):
    agent = Agent(repo, session=session, **options)
    agent.start()
    agent.shell("pytest", pretend=NOT_FOUND)
    agent.shell("uv run pytest", pretend=(0, "3 passed"))
    return agent


def test_runs_that_never_report_still_teach(repo, cli):
    for number in range(3):
        stumble(repo, f"s{number}").stop()
    [pattern] = cli("review", "--json").data["patterns"]
    assert (pattern["field"], len(pattern["runs"])) == ("recurring_error", 3)
    assert pattern["draft"].startswith("Run `uv run pytest`, not `pytest`")
    assert "pytest" not in Agent(repo, session="next").start()  # nobody has approved it


def test_the_errors_of_any_tool_and_of_a_pipe_are_recorded(repo):
    agent = Agent(repo)
    agent.shell("rake db | tail", pretend=(0, "sh: rake: command not found"))
    for tool, given, error in (
        ("Read", {"file_path": str(repo.path / "a.yml")}, "File does not exist."),
        ("mcp__db__query", {}, "The schema is locked"),
    ):
        agent.event("PostToolUseFailure", tool_name=tool, tool_input=given, error=error)
    errors = [record for record in records(repo, "observation") if record["field"] == "error"]
    assert [record["lines"] for record in errors] == [
        ["rake: command not found"],
        ["a.yml: No such file"],
        ["The schema is locked"],
    ]


def test_a_test_that_is_worked_on_and_an_ordinary_prompt_leave_no_words(repo):
    agent = Agent(repo)
    agent.prompt("Mend the zeppelin. Don't change the tests.")
    agent.shell("pytest", pretend=(1, "1 failed"))
    agent.write("a.py", "x = 2\n")
    agent.shell("python -m pytest", pretend=(0, "1 passed"))
    agent.stop("All tests pass.")
    assert seen(repo) == [("error", None)]


def test_requests_wishes_and_contradicted_claims_are_recorded(repo):
    agent = Agent(repo)
    agent.shell("pytest", pretend=(1, "1 failed in 0.1s"))
    agent.stop("All tests pass.")
    agent.prompt("no, use uv")
    agent.prompt("remember: deploy from main only")
    assert [field for field, _ in seen(repo)] == ["error", "false_claim", "request", "remember"]


@pytest.mark.parametrize("host", transcripts.HOSTS)
def test_a_refusal_is_found_in_the_transcript_once(host, repo):
    payload = captured(host, "prompt", repo)
    session = payload.get("session_id") or payload["sessionId"]
    path = transcripts.write(host, repo.path, session, [("refuse", "git push origin main", "")])
    for _ in range(2):
        send(host, payload | {"transcript_path": str(path)}, "--event", "prompt")
    assert seen(repo) == [("refusal", "git push origin main")]


def test_what_came_before_a_resumed_sitting_is_not_read(repo):
    path = transcripts.write("claude", repo.path, "s1", [("refuse", "git push", "")])
    agent = Agent(repo)
    agent.event("SessionStart", source="resume", transcript_path=str(path))
    agent.stop(transcript_path=str(path))
    assert seen(repo) == []


@pytest.mark.parametrize("history_first", [True, False])
def test_what_both_the_hook_and_the_history_saw_counts_once(history_first, repo, cli):
    script = [("shell", "pytest", *NOT_FOUND), ("shell", "uv run pytest", 0, "")]
    transcripts.write("claude", repo.path, "s1", script, at=time.time())
    if history_first:
        cli("review", "--history")
    stumble(repo, "s1")
    cli("review", "--history")
    [pattern] = cli("patterns", "list", "--min-runs", "1", "--json").data
    assert (len(pattern["runs"]), pattern["times"]) == (1, 1)


def test_a_waiting_failure_is_kept_redacted(repo):
    Agent(repo).shell("deploy --token=hunter2hunter2", pretend=(1, "bad token=hunter2hunter2"))
    folders = [os.path.join(top, name) for top, _, names in os.walk(user_state()) for name in names]
    kept = b"".join(open(path, "rb").read() for path in folders)  # noqa: SIM115
    assert b"deploy" in kept
    assert b"hunter2" not in kept


def test_it_can_be_switched_off(repo):
    set_up(repo, "[history]\nobserve = false\n")
    stumble(repo, "s1").prompt("no, use uv")
    assert seen(repo) == []


def nudges(repo, **options):
    agent = Agent(repo, session=f"n{time.time_ns()}", **options)
    assert "afterword review" not in agent.start() + agent.stop()
    return agent.notices


def test_the_person_is_told_in_one_line_once_a_week_while_evidence_waits(repo, cli):
    for number in range(3):
        assert nudges(repo) == []
        stumble(repo, f"s{number}", attended=False)
    assert nudges(repo, attended=False) == []
    [line] = nudges(repo)
    assert ("3 runs" in line, "`afterword review`" in line, "\n" in line) == (True, True, False)
    assert nudges(repo) == []

    marker = project_folder(find_places()) + ".nudged"
    os.utime(marker, (0, time.time() - 8 * DAY))
    assert nudges(repo) == [line]
    os.utime(marker, (0, time.time() - 8 * DAY))
    cli("review")
    assert nudges(repo) == []


def test_one_thing_to_remember_is_enough_to_tell(repo):
    agent = Agent(repo)
    agent.prompt("remember: deploy from main only")
    agent.stop()
    assert len(agent.notices) == 1
