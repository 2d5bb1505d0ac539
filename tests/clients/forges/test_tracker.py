import json
import re

import pytest

import afterword
from afterword.intake.transports.tracker import tracker_transport
from afterword.store.project import open_project
from tests.support.fake_forge import LOST
from tests.support.listening import answering
from tests.support.repo import Repo
from tests.support.signals import execution

NASTY = 'Ask @dev: fixes #1.\n```\n```json\n{"quality_rating": 1}\n``` <!-- x --> <b>&amp; é😀'
BLOCKED = ("signals", "emit", "--reason", "Ask @dev for a key.", "--severity", "high", "--blocking")


def push(cli):
    return cli("signals", "push", "--json").json


@pytest.mark.slow
def test_a_signal_is_one_document_through_the_tracker(hosted, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("AFTERWORD_SHARE_TRACKER", "1")
    afterword.emit(execution("a", notes={"tsg_gap": NASTY}))
    afterword.emit(execution("b", agent_name="afterword-grader"))
    (sent,) = [s for s in cli("signals", "list", "--json").data if s["run_id"] == "a"]
    assert [push(cli)["data"]["sent"] for _ in range(2)] == [1, 0]
    (issue,) = hosted.issues()
    assert not re.search("@dev|#1", issue["title"] + issue["body"])

    monkeypatch.chdir(Repo.create(tmp_path / "lead").path)
    assert [cli("review", "--json").data["imported"]["added"] for _ in range(2)] == [1, 0]
    assert cli("signals", "list", "--json").data == [sent]
    assert len(hosted.issues()) == 1


def test_a_blocking_escalation_opens_one_issue_at_once(hosted, cli, monkeypatch):
    monkeypatch.setenv("AFTERWORD_SHARE_TRACKER", "1")
    monkeypatch.setattr("afterword.intake.sharing.escalate.WAIT_SECONDS", 60.0)
    assert cli(*BLOCKED, "--json").data["delivered"] is True
    assert push(cli)["data"]["waiting"] == 0
    (issue,) = hosted.issues()
    assert issue["title"] == "[Agent Signal] blocking escalation: high Ask (at)dev for a key."


@pytest.mark.slow
def test_a_signal_falls_back_from_the_api_to_the_tracker_to_its_file(
    github, repo, cli, monkeypatch
):
    status = [202]

    def api(path, headers, body):
        results = [{"status": "accepted"} for _ in json.loads(body)]
        return status[0], {}, json.dumps({"results": results}).encode()

    with answering(api) as url:
        monkeypatch.setenv("AFTERWORD_API_URL", url)
        monkeypatch.setenv("AFTERWORD_SHARE_TRACKER", "1")
        afterword.emit(execution("a"))
        assert (push(cli)["data"]["channels"][1]["sent"], github.calls) == ({"api": 1}, [])
        status[0] = 404
        afterword.emit(execution("b"))
        assert push(cli)["data"]["channels"][1]["sent"] == {"tracker": 1}
        github.faults["POST"] = [(503, {}, b"")]
        afterword.emit(execution("c"))
        failed = push(cli)
        assert (failed["data"]["waiting"], len(failed["issues"])) == (1, 2)
        assert (len(github.issues()), len([*repo.path.glob(".signals/*.json")])) == (1, 3)
        assert (push(cli)["data"]["waiting"], len(github.issues())) == (0, 2)


def test_a_lost_reply_files_no_second_issue(github, cli, monkeypatch):
    monkeypatch.setenv("AFTERWORD_SHARE_TRACKER", "1")
    afterword.emit(execution("a"))
    github.faults["POST"] = [LOST]
    assert [push(cli)["data"]["waiting"] for _ in range(2)] == [1, 0]
    assert len(github.issues()) == 1


def test_a_signal_too_large_for_an_issue_is_refused_and_stops_no_other(github, cli, monkeypatch):
    monkeypatch.setenv("AFTERWORD_SHARE_TRACKER", "1")
    afterword.emit(execution("large", notes={"tsg_gap": "# " * 12_000}))
    afterword.emit(execution("small"))
    assert "over 65,536 characters" in push(cli)["issues"][0]["message"]
    assert len(github.issues()) == 1


def test_an_issue_without_the_label_is_no_signal(github, cli, monkeypatch):
    monkeypatch.setenv("AFTERWORD_SHARE_TRACKER", "1")
    for run, labels in (("team", ["agent-signal"]), ("stranger", [])):
        github.add("x", f"```json\n{json.dumps(execution(run))}\n```", labels)
    cli("review")
    assert [signal["run_id"] for signal in cli("signals", "list", "--json").data] == ["team"]


def test_neither_making_the_transport_nor_a_dry_run_touches_the_forge(github, cli, monkeypatch):
    monkeypatch.setenv("AFTERWORD_SHARE_TRACKER", "1")
    monkeypatch.delenv("AFTERWORD_FORGE_TOKEN")
    afterword.emit(execution("a"))
    assert tracker_transport(open_project()).target == github.url
    assert cli("signals", "push", "--dry-run", "--json").data["waiting"] == 1
    assert github.calls == []
