import shlex
from pathlib import Path

import pytest


def write(name, results, function="agent"):
    lines = [f"{function},s{n},s{n},0,{result}\n" for n, result in enumerate(results)]
    Path(name).write_text("function,scenario,cluster,repetition,correct\n" + "".join(lines))


@pytest.fixture(autouse=True)
def _results():
    write("base.csv", [1] * 40)
    write("same.csv", [1] * 40)
    write("worse.csv", [0] * 10 + [1] * 30)


def test_estimate_gives_each_function_its_estimates_and_reports_bad_cells(cli):
    write("t.csv", [1] * 6 + [""])
    result = cli("measure", "estimate", "t.csv", "--json")
    found = result.data["functions"]["agent"]
    low = pytest.approx(0.540742, abs=1e-6)
    assert found["correct"] == {"value": 1, "low": low, "high": 1, "method": "gaffke", "units": 6}
    assert found["pass_k"] == [found["correct"]]
    assert "line 8" in result.json["issues"][0]["message"]
    text = " ".join(cli("measure", "estimate", "t.csv").out.split())
    assert "1.000 [0.541, 1.000]" in text
    assert "may be as high as 45.9%" in text


def test_one_name_in_the_files_of_a_folder_is_not_pooled(cli):
    assert list(cli("measure", "estimate", ".", "--json").data["functions"]) == [
        "agent (base.csv)",
        "agent (same.csv)",
        "agent (worse.csv)",
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "code"),
    [
        ("base.csv worse.csv", 0, "ok"),
        ("base.csv worse.csv --fail-on worse", 1, "worse"),
        ("worse.csv --baseline base.csv --fail-on not-established", 1, "worse"),
        ("--candidate worse.csv --baseline base.csv --fail-on worse", 1, "worse"),
        ("worse.csv base.csv --fail-on not-established", 0, "ok"),
        ("base.csv same.csv --fail-on worse", 0, "ok"),
        ("base.csv same.csv --fail-on not-established", 1, "not_established"),
        ("base.csv same.csv --fail-on not-established --margin 0.1", 0, "ok"),
    ],
)
def test_the_exit_status_follows_the_verdict_and_the_data_stays(cli, arguments, status, code):
    result = cli("measure", "compare", *arguments.split(), "--json")
    assert (result.status, result.json["code"]) == (status, code)
    assert result.json["data"]["difference"]["units"] == 40


def test_a_failing_check_still_writes_the_summary_with_the_scenarios_lost(cli):
    arguments = ["measure", "compare", "base.csv", "worse.csv", "--fail-on", "worse", "--summary"]
    result = cli(*arguments, "out/summary.md")
    page = Path("out/summary.md").read_text(encoding="utf-8")
    assert page.startswith("### Worse: `worse.csv` is below `base.csv`.")
    assert page.count("1.00 → 0.00") == 10
    assert "`s9`" in page
    assert (result.status, "s9" in result.out) == (1, True)
    assert cli(*arguments, "-").out == page


def test_a_job_summary_is_added_to_and_an_input_is_never_overwritten(cli, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "job.md")
    Path("job.md").write_text("Earlier\n")
    cli("measure", "compare", "base.csv", "same.csv", "--summary", "job.md")
    assert Path("job.md").read_text(encoding="utf-8").startswith("Earlier\n\n### Not established")
    assert cli("measure", "compare", "base.csv", "same.csv", "--summary", "base.csv").status == 2
    assert Path("base.csv").read_text().startswith("function,")


def test_an_open_verdict_hints_at_a_plan_that_runs(cli):
    hint = cli("measure", "compare", "base.csv", "same.csv", "--margin", 0.05, "--json").json[
        "hint"
    ]
    assert cli(*shlex.split(hint.split("`")[1])[1:], "--json").data["clusters"] == 72


@pytest.mark.slow
def test_plan_gives_clusters_trials_and_cost(cli):
    arguments = "--difference 0.1 --cluster-size 4 --repetitions 3 --cost 0.5 --json"
    data = cli("measure", "plan", *arguments.split()).data
    assert data["simulation"]["first_guess_clusters"] == 79 < data["clusters"]
    assert data["trials"] == data["clusters"] * 4 * 3 * 2 == 2 * data["cost"]


def test_plan_says_what_a_book_can_show(cli):
    Path("book.jsonl").write_text(
        "".join(
            f'{{"id": "s{n}", "input": {n}, "expected": 1, "cluster": "c{n // 2}"}}\n'
            for n in range(60)
        )
    )
    by_book = cli("measure", "plan", "--book", "book.jsonl", "--json").data
    by_size = cli("measure", "plan", "--clusters", 30, "--cluster-size", 2, "--json").data
    assert (by_book["difference"], by_book["clusters"]) == (by_size["difference"], 30)
    assert 0.2 < by_book["difference"] < 0.35
    assert "no difference is likely" in cli("measure", "plan", "--clusters", 5).out


def test_plan_takes_its_noise_from_a_pilot(cli):
    data = cli("measure", "plan", "--pilot", "worse.csv", "--pilot", "base.csv", "--json").data
    assert data["difference"] == 0.25
    assert 30 <= data["clusters"] <= 33  # six gains and no loss are needed, at one in four


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("plan", 2, "Ask one question"),
        ("plan --from 0.95 --difference 0.1", 2, "rates must be from 0 to 1"),
        ("plan --difference nan", 2, "not a number"),
        ("plan --difference -0.1", 1, "nothing to find"),
        ("compare same.csv --baseline gone.csv", 1, "Cannot read gone.csv"),
        ("compare", 2, "one file or two"),
        ("estimate gone.csv", 1, "Cannot read gone.csv"),
        ("estimate base.csv --column colour=x", 2, "not a role"),
        ("estimate base.csv --level 95", 2, "--level"),
        ("compare base.csv same.csv --candidate other", 1, "It holds: agent"),
    ],
)
def test_a_wrong_call_names_its_cause(cli, arguments, status, cause):
    result = cli("measure", *arguments.split())
    assert result.status == status
    assert cause in result.err
