import json
from pathlib import Path

from tests.support import traces

LESSON = "Call `check_policy` before `cancel_order`."


def record(task, passed):
    script = [("user", f"Cancel order {task}."), ("call", "find_order", {"order": task}, "open")]
    script += [("call", "check_policy", {"order": task}, "allowed")] * passed
    script += [("call", "cancel_order", {"order": task}, "done"), ("say", "It is cancelled.")]
    return {"task_id": task, "reward": int(passed), "messages": traces.openai(script)}


def evidence(cli, *records):
    Path("runs.json").write_text(json.dumps(records))
    cli("traces", "import", "runs.json")
    return cli("lessons", "evidence", "--json").data


def submit(cli, items):
    answer = {"lessons": [{"text": LESSON, "evidence": [item["id"] for item in items]}]}
    return cli("lessons", "submit", "-", "--json", stdin=json.dumps(answer)).json["data"]


def test_a_failure_with_no_error_is_set_beside_a_success_and_can_earn_a_lesson(cli, repo):
    data = evidence(cli, *(record(task, passed) for task in (1, 2, 3) for passed in (False, True)))
    tool, *pairs = data["items"]
    assert "`check_policy` was called in 0 of 3 failed runs, and in 3 of 3" in tool["text"]
    assert len(pairs) == 3
    failed, succeeded = pairs[0]["text"].split("SUCCEEDED")
    assert "both called: find_order, cancel_order" in failed and "check_policy" not in failed
    assert "check_policy(order:" in succeeded and pairs[0]["text"] in data["prompt"]
    assert "2 sessions" in submit(cli, pairs[:2])["rejected"][0]["reason"]
    assert [lesson["text"] for lesson in submit(cli, pairs)["accepted"]] == [LESSON]
    (lesson,) = cli("lessons", "list", "--json").data
    assert (lesson["text"], len(lesson["runs"])) == (LESSON, 3)


def test_retries_of_one_task_are_one_case(cli, repo):
    tries = [record(1, passed=n == 0) | {"trial": n} for n in range(6)]
    (item,) = evidence(cli, *tries)["items"]
    assert item["sessions"] == 1 and "5 of 6 runs failed" in item["text"]


def test_a_task_that_never_succeeded_stands_beside_a_like_one(cli, repo):
    (item,) = evidence(cli, record(1, False), record(2, True))["items"]
    assert "SUCCEEDED, on another task (Cancel order 2.)" in item["text"]


def test_without_a_success_there_is_nothing_to_compare(cli, repo):
    assert evidence(cli, *(record(task, False) for task in (1, 2, 3)))["items"] == []
