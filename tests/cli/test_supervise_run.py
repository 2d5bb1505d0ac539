import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from tests.support.pipeline_script import CODE, SQL, TASK, reference_run, review, script
from tests.support.scripted_endpoint import CutOff, ScriptedEndpoint, Slow, Status, role_of


@pytest.fixture
def serve(repo, monkeypatch):
    repo.write("afterword.toml", "[supervisor]\nbackoff_seconds = 0")
    with ExitStack() as stack:

        def start(replies):
            endpoint = stack.enter_context(ScriptedEndpoint(replies))
            monkeypatch.setenv("AFTERWORD_MODEL", "first")
            monkeypatch.setenv("AFTERWORD_MODEL_ENDPOINT", endpoint.url)
            return endpoint

        yield start


def rejections(data):
    return [
        (one["step"], finding["rule"], one["decision"])
        for one in data["tries"]
        for finding in one["findings"]
        if not finding["advises"]
    ]


@pytest.mark.slow
def test_the_baselines_reference_run_ends_in_manual_mode(cli, serve):
    serve(reference_run())
    result = cli("supervise", "run", TASK, "--json")
    data = result.json["data"]
    assert (result.status, data["status"], data["output"]) == (1, "manual_mode", CODE)
    assert rejections(data) == [
        ("researcher", "vague_answer", "retry"),
        ("coder", "prose_not_code", "retry"),
        ("coder", "weak_score", "manual"),
    ]
    assert [one["strategy"] for one in data["tries"] if one["strategy"]] == ["reword", "rethink"]
    assert "0.79, under the bar of 0.88" in data["reason"]
    assert "232 of 1,709" in result.out


def test_a_clean_task_passes_with_no_retry_and_only_its_own_file_keeps_content(
    cli, serve, repo, home
):
    endpoint = serve(script())
    result = cli("supervise", "run", TASK, "-o", "out.sql")
    assert (result.status, (repo.path / "out.sql").read_text()) == (0, SQL + "\n")
    assert list(map(role_of, endpoint.requests)) == list(script())
    assert "researcher: passed" in result.err
    (repo.path / "out.sql").unlink()
    kept = {p: p.read_bytes() for top in (home, repo.path) for p in top.rglob("*") if p.is_file()}
    [holder] = [p for p, data in kept.items() if b"ALTER TABLE" in data or b"non-null" in data]
    assert holder.is_relative_to(home) and holder.parent.name == "ended"


def test_a_waiting_task_is_inspected_and_resumed_from_its_failed_step(cli, serve):
    serve(reference_run())
    assert "supervise resume" in cli("supervise", "run", TASK).out
    shown = cli("supervise", "show").out
    assert all(text in shown for text in ("researcher 1: vague_answer", "You would need", "0.79"))
    run_id = cli("supervise", "show", "--json").data["run_id"]
    endpoint = serve(script(coder=[CODE.replace("text", "citext")]))
    assert cli("supervise", "resume", run_id[:8], "Use citext.", "--json").data["run_id"] == run_id
    assert list(map(role_of, endpoint.requests)) == ["coder", "reviewer"]
    assert "Use citext." in endpoint.briefs("coder")[0]
    assert cli("supervise", "resume", run_id, "--json").json["code"] == "not_waiting"


def test_a_resume_remembers_the_model_that_was_named_by_flags(cli, repo):
    with ScriptedEndpoint(script(coder=["Done.", CODE])) as endpoint:
        flags = ("--model", "m", "--endpoint", endpoint.url, "--retries", 0, "--json")
        run_id = cli("supervise", "run", TASK, *flags).json["data"]["run_id"]
        assert cli("supervise", "resume", run_id, "--json").data["output"] == CODE


def test_named_files_reach_the_researcher_however_they_were_saved(cli, serve, repo):
    endpoint = serve(script())
    repo.write("m.sql", "-- café\r\n".encode("utf-16"))
    assert cli("supervise", "run", TASK, "-f", "m.sql").status == 0
    assert "-- café\n" in endpoint.briefs("researcher")[0]
    assert "gone.sql" in cli("supervise", "run", TASK, "-f", "gone.sql").err


def test_a_check_needs_execute_and_outranks_the_reviewer_both_ways(cli, serve):
    drafts = [f"def add(a, b):\n    return a {sign} b" for sign in "-+"]
    endpoint = serve(script(coder=drafts, reviewer=[review(0.99), review(0.7)]))
    arguments = ("supervise", "run", "Write add.", "--check", "assert add(1, 2) == 3", "--json")
    assert (cli(*arguments).status, endpoint.requests) == (2, [])
    assert rejections(cli(*arguments, "--execute").data) == [("coder", "check_failed", "retry")]


def test_transport_errors_use_no_strike(cli, serve):
    serve(script(coder=[Status(429, retry_after=0), Status(503), CODE]))
    assert cli("supervise", "run", TASK, "--retries", 0, "--json").data["status"] == "success"


def test_the_backup_takes_over_and_later_tasks_start_on_it(cli, serve, monkeypatch):
    endpoint = serve({**script(), "first": [Status(500)]})
    monkeypatch.setenv("AFTERWORD_MODEL_BACKUP", "second")
    notes = [cli("supervise", "run", TASK, "--json").data["notes"] for _ in range(4)]
    assert "first failed (500)" in notes[0][0]
    assert "first is degraded" in notes[3][0]
    assert [request["model"] for request in endpoint.requests].count("first") == 3


@pytest.mark.parametrize(("status", "said"), [(500, "4 tries"), (401, "API_KEY")])
def test_an_endpoint_that_fails_is_an_error_that_can_be_resumed(cli, serve, status, said):
    serve(script(coder=[Status(status)]))
    failed = cli("supervise", "run", TASK, "--json").json
    assert (failed["code"], said in failed["error"]) == ("error", True)
    assert "backfill" in failed["data"]["output"]
    serve(script())
    assert cli("supervise", "resume", failed["data"]["run_id"], "--json").data["output"] == CODE


def test_the_budget_is_kept_and_can_be_raised(cli, serve):
    endpoint = serve(script())
    data = cli("supervise", "run", TASK, "--budget", 250, "--json").json["data"]
    assert (data["status"], "budget of 250" in data["reason"]) == ("manual_mode", True)
    assert 0 < data["tokens"] <= 250
    assert all(request["max_tokens"] < 250 for request in endpoint.requests)
    assert cli("supervise", "resume", data["run_id"], "--budget", 5000).status == 0


def test_an_unreadable_review_or_a_cut_off_reply_is_never_a_success(cli, serve):
    serve(script(coder=[CutOff(CODE), CODE + "\nWhole."], reviewer=["Looks great!"]))
    data = cli("supervise", "run", TASK, "--json").json["data"]
    assert (data["status"], rejections(data)) == ("manual_mode", [("coder", "cut_off", "retry")])
    assert "no score" in data["reason"]


def test_a_limit_spent_on_reasoning_is_named_with_its_setting(cli, serve):
    serve(script(coder=[CutOff(""), CODE]))
    notes = cli("supervise", "run", TASK, "--json").data["notes"]
    assert any("raise supervisor.reply_tokens" in note for note in notes)


@pytest.mark.slow
def test_another_process_inspects_and_cancels_a_running_task(cli, serve):
    endpoint = serve(script(coder=[Slow(300, CODE)]))
    command = [sys.executable, "-m", "afterword", "supervise", "run", TASK]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            while not endpoint.briefs("coder") and child.poll() is None:
                time.sleep(0.05)
            task = cli("supervise", "show", "--json").data
            assert (task["status"], task["tries"][-1]["step"]) == ("running", "coder")
            assert cli("supervise", "cancel", task["run_id"]).status == 0
            assert b"backfill" in child.communicate(timeout=60)[0]
        finally:
            child.kill()
    assert cli("supervise", "show", "--all", "--json").data[0]["status"] == "cancelled"


def test_with_no_model_it_says_how_to_set_one(cli, repo):
    result = cli("supervise", "run", TASK)
    assert (result.status, "AFTERWORD_MODEL" in result.err) == (1, True)
    assert "No supervised task" in cli("supervise", "show").out
