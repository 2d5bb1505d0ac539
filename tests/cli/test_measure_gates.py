"""The checks that CI makes of a comparison, and the plan for them."""

from pathlib import Path

import pytest

from afterword.measure.testing import assert_no_regression, assert_not_worse


def write(name, fails=lambda task, repetition: False, cost=0.01):
    cells = ((t, r) for t in range(30) for r in range(3))
    rows = "".join(f"t{t},{r},{int(not fails(t, r))},${cost * (t + 1)}\n" for t, r in cells)
    Path(name).write_text("scenario,repetition,correct,cost_usd\n" + rows)
    return name


@pytest.mark.parametrize("fails", [lambda t, r: t < 5, lambda t, r: t < 15 and r == 0])
def test_90_of_90_falling_to_75_is_a_regression(cli, fails):
    old, new = write("old.csv"), write("new.csv", fails)
    failed = cli("measure", "compare", old, new, "--fail-on", "regression", "--json")
    assert (failed.status, failed.json["data"]["on_this_book"]["verdict"]) == (1, "worse")
    assert "not_interleaved" in [issue["code"] for issue in failed.json["issues"]]
    assert cli("measure", "compare", new, new, "--fail-on", "regression").status == 0
    assert cli("measure", "compare", old, new, "--fail-on=regression", "--margin=0.3").status == 0
    with pytest.raises(AssertionError, match="worse"):
        assert_no_regression(new, old)


def test_flips_are_named_and_the_released_gate_keeps_its_meaning():
    result = assert_not_worse(write("new.csv", lambda t, r: t < 2), write("old.csv"))
    assert (result.verdict, result.on_this_book.flipped) == ("not_established", ("t0", "t1"))


def test_a_dearer_candidate_is_mentioned_unasked_and_can_fail(cli):
    line = ("measure", "compare", write("old.csv"), write("new.csv", cost=0.06))
    assert "new costs 6.0 times as much" in cli(*line).out
    codes = [cli(*line, "--json", "--max-ratio", r).json["code"] for r in ("cost=2", "tokens=2")]
    assert codes == ["over_limit", "not_estimable"]
    assert [cli(*line, "--max-ratio", r).status for r in ("cost=6", "fun=2", "cost")] == [0, 2, 2]
    with pytest.raises(AssertionError, match="over 2 times"):
        assert_no_regression("new.csv", "old.csv", max_ratio={"cost": 2})


def test_the_plan_for_a_fixed_book_finds_whichever_is_not_given(cli):
    def plan(*flags):
        return cli("measure", "plan", "--on-this-book", "--json", *flags).data

    assert plan("--clusters=30", "--difference=-0.15")["assumptions"]["repetitions"] == 5
    assert 24 <= plan("--repetitions=10", "--difference=0.1")["scenarios"] <= 30
    assert 0.08 < plan("--clusters=30", "--repetitions=10")["difference"] <= 0.1


def test_a_passed_scenario_with_no_result_is_a_regression(cli):
    rows = Path(write("new.csv")).read_text().splitlines(keepends=True)
    Path("new.csv").write_text("".join(rows[:-6]))

    def code(old, *flags):
        line = ("measure", "compare", old, "new.csv", "--fail-on=regression", "--json")
        return cli(*line, *flags).json.get("code")

    assert code(write("old.csv")) == code("old.csv", "--margin=0.05") == "regression"
    assert code("old.csv", "--margin=0.1") == "ok"
    assert code(write("failed.csv", lambda t, r: t >= 28)) == "ok"
