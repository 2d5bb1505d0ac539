import pytest

import afterword

TASK = "Write a Python function add that returns the sum of two numbers."
STUB = "```python\ndef add(a, b):\n    pass  # TODO\n```"
CODE = '```python\ndef add(a, b):\n    """Return the sum of two numbers."""\n    return a + b\n```'


def stop(output=STUB, **options):
    return afterword.supervise(lambda _: output, TASK, kind="code", retries=0, **options)


def states(cli):
    return [one["state"] for one in cli("escalations", "list", "--all", "--json").data]


def test_a_task_has_one_escalation_however_often_it_stops_and_success_closes_it(repo, cli):
    name = stop().run_id
    assert states(cli) == ["open"]
    cli("escalations", "resolve", name)
    assert stop(resume=name).status == "manual_mode"
    assert states(cli) == ["open"]
    assert stop(CODE, resume=name).ok
    assert states(cli) == ["resolved"]
    assert cli("escalations", "reopen", name, "--json").json["code"] == "bad_state"
    assert cli("supervise", "show", name, "--json").data["tries"][-1]["output"] == CODE


@pytest.mark.parametrize(("step", "status"), [("cancel", "cancelled"), ("accept", "accepted")])
def test_closing_a_waiting_task_closes_its_escalation_and_twice_is_once(repo, cli, step, status):
    name = stop().run_id
    for _ in range(2):
        assert cli("supervise", step, name[:8], "--json").data["status"] == status
    [one] = cli("escalations", "list", "--all", "--json").data
    assert (one["state"], one["changed_by"], len(one["decisions"])) == ("resolved", "Test", 1)


def test_accepting_gives_the_best_attempt_and_no_grade(repo, cli):
    name = stop().run_id
    assert cli("supervise", "accept", name, "-o", "add.py").status == 0
    assert (repo.path / "add.py").read_text().startswith("def add(a, b):")
    assert cli("signals", "list", "--type", "outcome", "--json").data == []
    assert cli("supervise", "accept", stop("").run_id, "--json").json["code"] == "no_result"
    assert cli("supervise", "accept", stop(CODE).run_id, "--json").json["code"] == "not_waiting"
