import dataclasses
import json
from pathlib import Path

import pytest

from afterword.core.errors import AfterwordError
from afterword.environments import adder
from afterword.measure import Answers, Comparison, Ruler, Scenario, load, measure


@pytest.fixture
def made():
    return measure(adder.add, adder.book(12), severities={"wrong_answer": "2.50"})


def test_a_measurement_loads_by_path_id_or_as_the_latest(made):
    for reference in (made.path, made.id, made.id[:6], "latest"):
        assert load(reference).id == made.id
    assert load().certificate().markdown() == made.certificate().markdown()
    with pytest.raises(AfterwordError, match="no measurement fffff"):
        load("fffffffffff")


def test_a_loaded_measurement_has_the_times_of_the_one_that_ran(made):
    def times(measurement):
        trials = measurement.trials
        return [(t.started, t.duration, [step.duration for step in t.steps]) for t in trials]

    assert times(load(made.path)) == times(made)


def test_another_layout_of_the_same_content_is_no_change(made):
    text = json.dumps(json.loads(made.path.read_text()), indent=2).replace("\n", "\r\n")
    Path("copy.json").write_bytes(text.encode("utf-8-sig"))
    assert load("copy.json").id == made.id


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d["trials"].pop(),
        lambda d: d["trials"][0]["content"]["grade"].update(deviation="extra_action"),
        lambda d: d["trials"][0]["circumstances"].update(duration_us=123456),
        lambda d: d["scenarios"][0].update(cluster="its own"),
        lambda d: d["gate"].pop(0),
        lambda d: d["gate"][0].update(detail="all fine"),
        lambda d: d["plan"]["functions"][0].update(name="better"),
        lambda d: d["plan"]["functions"][0].update(prompts=["0"]),
        lambda d: d["plan"]["environment"].update(mandate={"cap": "1"}),
        lambda d: d["plan"]["configuration"].update(level=0.5),
        lambda d: d["plan"]["distribution"].update(max_cluster_size=4),
        lambda d: d.update(finished="2030-01-01T00:00:00Z"),
        lambda d: d.pop("trials"),
    ],
)
def test_any_change_is_detected(made, change):
    data = json.loads(made.path.read_text())
    change(data)
    Path("copy.json").write_text(json.dumps(data))
    with pytest.raises(AfterwordError) as refusal:
        load("copy.json")
    assert refusal.value.code == "snapshot_changed"


def test_a_cut_foreign_or_newer_file_is_named_as_such(made):
    text = made.path.read_text()
    faults = {
        "cut off": text[:-50],
        "not a measurement": "[]",
        "Upgrade": text.replace('"format": 1', '"format": 2'),
    }
    for cause, content in faults.items():
        Path("copy.json").write_text(content)
        with pytest.raises(AfterwordError, match=cause):
            load("copy.json")


def test_regrading_makes_a_new_measurement_and_runs_no_function():
    calls = []

    def shout(context):
        calls.append(1)
        return context.input.upper()

    book = [Scenario(word, word, word) for word in ("one", "two")]
    old = measure(shout, book, comparisons=[Comparison("shout", "never_escalate")])
    length = Ruler("length", lambda scenario, trial: len(trial.outcome.value or ""))
    new = load().regrade(Answers(match=lambda a, e: a.lower() == e), rulers=[length])
    assert len(calls) == 6
    assert (old["shout"].correct.value, new["shout"].correct.value) == (0, 1)
    assert new["shout"].rulers["length"].value == 3
    assert new.plan.graders.id != old.plan.graders.id and new.regraded_from == old.id
    assert new.comparisons == []
    assert (load(new.id).id, load(old.id).id) == (new.id, old.id)
    assert old.regrade(severities={"wrong_answer": 1}).loss()[0].trials == 6
    with pytest.raises(AfterwordError, match="Give the environment"):
        new.regrade()


def test_a_baseline_whose_code_was_hashed_by_the_first_releases_rules_still_compares():
    made = measure(adder.add, adder.book(4))

    def with_code(code):
        graders = dataclasses.replace(made.plan.graders, code=code)
        return dataclasses.replace(made, plan=dataclasses.replace(made.plan, graders=graders))

    assert made.compare(against=with_code("0" * 64)).difference.value == 0
    with pytest.raises(AfterwordError, match="differ in graders"):
        made.compare(against=with_code("2:" + "0" * 64))


def test_tokens_can_be_a_declared_metric():
    def using(tokens):
        return lambda c: c.trace.model(input_tokens=tokens + c.seed % 9, output_tokens=0)

    declared = [Comparison("new", "old", metric="tokens")]
    made = measure({"old": using(90), "new": using(50)}, adder.book(24), comparisons=declared)
    (result,) = made.comparisons
    assert (result.verdict, result.on_this_book.verdict) == ("better", "better")
    assert result.difference.value == pytest.approx(40) and result.standing == "confirmatory"
