import sys
from pathlib import Path

import pytest

from afterword.measure.environment import Check
from afterword.measure.gate import instrument, statistics

AGENTS = """
print("imported")
def double(context):
    print("thinking")
    return context.input * 2
def square(context):
    return context.input ** 2
"""


@pytest.fixture(autouse=True)
def project(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("agents.py").write_text(AGENTS)
    Path("book.csv").write_text("input,expected\n" + "".join(f"{n},{2 * n}\n" for n in range(12)))


def run(cli, *more):
    return cli("measure", "run", "--book", "book.csv", "-r", "1", *more)


@pytest.mark.slow
def test_a_function_is_measured_and_its_prints_stay_out_of_the_json(cli):
    data = run(
        cli, "agents.py:double", "agents.py:square", "--compare", "double,square", "--json"
    ).data
    assert {name: f["counts"]["correct"] for name, f in data["functions"].items()} == {
        "double": 12,
        "square": 2,
        "never_escalate": 0,
        "always_escalate": 0,
    }
    assert set(data["functions"]["double"]["correct"]) == {
        "value",
        "low",
        "high",
        "method",
        "units",
    }
    assert [(c["verdict"], c["standing"]) for c in data["comparisons"]] == [
        ("better", "confirmatory")
    ]


@pytest.mark.slow
def test_the_screen_names_what_went_wrong_and_its_hint_works(cli):
    out = run(cli, "agents.py:double", "agents.py:square").out
    assert "2: gave 1, expected 2" in out and "square minus double" in out
    assert cli(*out.split("`")[-2].split()[1:]).status == 0
    assert "<h1>square" in Path("certificate.html").read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="uses sh")
def test_a_book_with_checks_grades_a_command_by_them(cli):
    Path("tasks.jsonl").write_text(
        '{"id": "a", "prompt": "a", "check": "test -e a"}\n'
        '{"id": "b", "prompt": "b", "check": "test -e c"}\n'
    )
    data = cli(
        "measure", "run", "--agent", "xargs touch", "--book", "tasks.jsonl", "-j", "2", "--json"
    ).data
    assert data["functions"]["xargs"]["correct"]["value"] == 0.5


def test_a_saved_baseline_is_compared_after_an_edit(cli):
    Path("afterword.toml").write_text("[measure]\nrepetitions = 2\n")
    line = ["measure", "run", "agents.py:double", "--book", "book.csv"]
    assert cli(*line, "-o", "old.json", "--json").data["trials"] == 72
    Path("agents.py").write_text(AGENTS.replace("input * 2", "input * 3"))
    cli(*line, "-o", "new.json")
    result = cli("measure", "compare", "old.json", "new.json", "--fail-on", "worse")
    assert result.status == 1 and "worse" in result.out + result.err


@pytest.mark.slow
def test_certificates_are_written_in_three_forms_under_safe_names(cli):
    run(cli, "agents.py:double", "--name", "../up", "--certificates", "out")
    assert {path.name for path in Path("out").glob("up*")} == {"up.html", "up.md", "up.json"}
    assert cli("measure", "certificate").out.startswith("# Certificate: ../up")
    assert cli("measure", "certificate", "--json").data["status"] == "measured"
    assert "returned  6" in cli("measure", "certificate", "--scenario", "4").out


def test_a_changed_snapshot_gets_no_certificate(cli):
    run(cli, "agents.py:square", "-o", "m.json")
    Path("m.json").write_text(Path("m.json").read_text().replace('"wrong_value"', "null"))
    result = cli("measure", "certificate", "m.json", "--json")
    assert (result.status, result.json["code"]) == (1, "snapshot_changed")


def test_an_unfinished_run_fails_with_the_counts_and_resumes(cli):
    result = run(cli, "agents.py:double", "--max-trials", "5", "--json")
    assert (result.status, result.json["code"]) == (1, "unfinished")
    assert result.json["data"] == {"remaining": {"double": 7}, "could_not_run": {}}
    assert "Resuming: 29 of 36" in run(cli, "agents.py:double").err


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 2, "no function to measure"),
        (["agents.py"], 2, "FILE.py:NAME"),
        (["missing.py:f"], 1, "no file missing.py"),
        (["agents.py:nobody"], 1, "has no nobody"),
        (["agents.py:double", "--model", "a/b@latest"], 1, "moves"),
        (["agents.py:double", "--compare", "double"], 2, "CANDIDATE,REFERENCE"),
        (["agents.py:double", "--prompt", "gone.md"], 1, "Cannot read gone.md"),
        (["agents.py:double", "--environment", "payments"], 1, "not a book of invoices"),
        (["agents.py:double", "--environment", "paymnts"], 2, "answers, shell"),
        (["agents.py:double", "--max-cluster-size", "0"], 2, "max-cluster-size"),
    ],
)
def test_a_mistake_is_named(cli, arguments, status, cause):
    result = run(cli, *arguments)
    assert result.status == status and cause in result.err


@pytest.mark.slow
def test_the_gate_lists_its_fifteen_checks_and_fails_with_one(cli, monkeypatch):
    checks = cli("measure", "gate", "--json").data["checks"]
    assert [(c["number"], c["status"]) for c in checks] == [(n, "passed") for n in range(1, 16)]
    monkeypatch.setattr(instrument, "_passed", {})
    monkeypatch.setattr(
        statistics, "CHECKS", [Check("coverage", lambda: (False, "too low"), number=1)]
    )
    result = cli("measure", "gate", "--json")
    assert (result.status, result.json["code"], result.json["data"]["passed"]) == (
        1,
        "gate_failed",
        False,
    )


SHOP = """
from afterword.measure import Environment, Scenario, World, tool
FEE = 0
class Shop(World):
    @tool(changes_state=True)
    def refund(self, amount: int) -> None:
        self.state["refunded"] += amount - FEE
def agent(context):
    context.tools.refund(context.input)
class Refunds(Environment):
    name = "refunds"
    world = Shop
    def grade(self, scenario, trace, outcome):
        return outcome.state["refunded"] == scenario.expected
book = [Scenario(n, n, n, state={"refunded": 0}) for n in range(1, 13)]
"""


@pytest.mark.parametrize(
    ("old", "new", "refusal"),
    [
        ("    context.tools.refund(context.input)", "\n    context.tools.refund(12)", None),
        ("FEE = 0", "FEE = 1", "environment ("),
        ("== scenario.expected", ">= scenario.expected", "in graders ("),
    ],
)
def test_a_baseline_outlives_an_edit_of_the_agent_beside_its_environment(cli, old, new, refusal):
    for name, text in (("before.json", SHOP), ("after.json", SHOP.replace(old, new))):
        Path("shop.py").write_text(text)
        sys.modules.pop("shop", None)
        parts = ("shop.py:agent", "--environment", "shop.py:Refunds", "--book", "shop.py:book")
        assert cli("measure", "run", *parts, "-r", "1", "-o", name).status == 0
    compared = cli("measure", "compare", "before.json", "after.json", "--json")
    if refusal:
        assert compared.status == 1 and refusal in compared.out
    else:
        assert compared.data["verdict"] == "worse" and len(compared.data["lost"]) == 11
