import shutil

import pytest

from tests.support.signals import escalation, execution, lines


@pytest.fixture
def send(repo, cli):
    def send_(*documents):
        repo.write("sent.jsonl", lines(documents))
        assert cli("signals", "import", "sent.jsonl").status == 0

    return send_


def listed(cli, *flags):
    return cli("escalations", "list", *flags, "--json").data


def test_an_old_critical_one_comes_before_many_new_low_ones(send, cli):
    low = [escalation(f"r{n}", "A typo", "low") for n in range(55)]
    blocked = escalation("stuck", "No access", "medium", blocking=True)
    send(*low, blocked, escalation("old", "Data is lost", "critical", days_ago=400))
    assert [one["reason"] for one in listed(cli)[:3]] == ["Data is lost", "No access", "A typo"]
    assert "7 more" in cli("escalations", "list").out


def test_a_block_in_an_execution_is_one_however_often_it_is_repeated(send, cli):
    block = {"escalation": {"reason": "Two specs disagree", "recommendation": "Pick one"}}
    send(execution("a", days_ago=2, **block), execution("a", **block), execution("b", **block))
    send(escalation("b", "Two specs disagree", "high"))
    assert [(one["run_id"], one["severity"]) for one in listed(cli)] == [("b", "high"), ("a", None)]
    assert listed(cli)[1]["requested_action"] == "Pick one"


def test_each_step_is_recorded_once_with_who_and_when(send, cli):
    send(escalation("a", "No access"))
    name = listed(cli)[0]["id"][:8]
    for _ in range(2):
        cli("escalations", "acknowledge", name)
    assert [(one["state"], one["changed_by"]) for one in listed(cli)] == [("acknowledged", "Test")]
    cli("escalations", "resolve", "a", "--by", "the lead", "--note", "Gave it the role")
    assert listed(cli) == []
    assert cli("escalations", "acknowledge", name, "--json").json["code"] == "bad_state"
    shown = cli("escalations", "show", name, "--json").data
    assert [(step["action"], step["by"], step["note"]) for step in shown["decisions"]] == [
        ("acknowledged", "Test", ""),
        ("resolved", "the lead", "Gave it the role"),
    ]
    assert shown["changed_at"] > shown["at"]
    cli("escalations", "reopen", name)
    assert listed(cli)[0]["state"] == "open"


def test_its_state_travels_and_outlives_the_store_but_the_name_and_note_stay(
    repo, cli, tmp_path, monkeypatch
):
    monkeypatch.setenv("AFTERWORD_SHARE_FOLDER", str(shelf := tmp_path / "shelf"))
    cli("signals", "emit", "--run-id", "a", "--reason", "No access", "--severity", "high")
    cli("escalations", "resolve", "a", "--by", "the lead", "--note", "my own words")
    cli("signals", "push")
    sent = "".join(path.read_text() for path in shelf.iterdir())
    assert "the lead" not in sent and "my own words" not in sent
    shutil.rmtree(repo.path / ".afterword")
    assert [one["state"] for one in listed(cli, "--all")] == ["resolved"]
    (teammate := tmp_path / "teammate").mkdir()
    monkeypatch.chdir(teammate)
    cli("signals", "import", shelf)
    assert [(e["state"], e["changed_by"]) for e in listed(cli, "--all")] == [("resolved", None)]


def test_old_ones_are_resolved_together_and_a_bad_id_changes_nothing(send, cli):
    send(escalation("old", "One", days_ago=40), escalation("new", "Another"))
    assert cli("escalations", "resolve", "new", "missing", "--json").json["code"] == "not_found"
    cli("escalations", "resolve", "--older-than", "30d")
    assert [one["run_id"] for one in listed(cli)] == ["new"]


def test_forgetting_its_run_takes_it_and_its_decisions(send, cli, repo):
    send(escalation("a", "Zanzibar is unreachable"))
    cli("escalations", "resolve", "a", "--note", "Quetzal fixed it")
    cli("signals", "forget", "a")
    assert listed(cli, "--all") == []
    stored = b"".join(path.read_bytes() for path in repo.path.glob(".afterword/store.db*"))
    assert b"Zanzibar" not in stored and b"Quetzal" not in stored
