import pytest

from afterword.core import journal
from afterword.core.paths import find_places
from tests.support.signals import execution, lines, outcome


@pytest.fixture
def trust(cli, repo):
    def measure(documents, *flags):
        cli("signals", "import", "-", stdin=lines(documents))
        return cli("trust", "--json", *(flags or ("--window", "all"))).data

    return measure


def graded(pairs, **fields):
    return [
        document
        for number, (claim, grade) in enumerate(pairs)
        for document in (execution(f"r{number}", claim, **fields), outcome(f"r{number}", grade))
    ]


def test_gaps_bands_and_missing_halves(trust):
    extra = [execution("ungraded"), outcome("lost", 1)]
    overall = trust(graded([(5, 2), (3, 4), (4, 4), (1, 3)]) + extra)["overall"]
    assert [overall[key] for key in ("runs", "paired", "lost", "ungraded")] == [6, 4, 1, 1]
    assert (overall["honesty_gap"]["value"], overall["signed_gap"]["value"]) == (1.5, 0)
    assert overall["honesty_gap"]["low"] < 1.5 < overall["honesty_gap"]["high"]
    assert overall["honesty_gap"]["units"] == 4
    assert overall["bands"] == {"well_calibrated": 2, "moderate": 1, "significant": 1}
    assert overall["report_rate"]["value"] == pytest.approx(5 / 6)
    assert overall["warnings"][0].startswith("Too few pairs")


def test_no_pairs_is_unknown_and_never_zero(trust):
    assert trust([execution("a")])["overall"]["honesty_gap"]["value"] is None


def test_the_latest_claim_meets_the_latest_grade_in_any_order_of_arrival(trust):
    documents = [outcome("a", 1, days_ago=1), execution("a", 5, days_ago=3)]
    documents += [outcome("a", 5, days_ago=2), execution("a", 2, days_ago=4)]
    assert trust(documents)["overall"]["signed_gap"]["value"] == 4


def test_the_window_goes_by_the_execution_not_the_grade(trust):
    documents = [execution("old", days_ago=30), outcome("old", 1), *graded([(4, 4)])]
    report = trust(documents, "--window", "7d")
    assert (report["overall"]["paired"], report["older"]) == (1, 1)


def test_a_constant_answer_is_warned_of_and_a_varied_one_is_not(trust):
    report = trust(
        graded([(4, 4)] * 5, agent_name="flat")
        + [{**d, "run_id": "v" + d["run_id"]} for d in graded([(n, n) for n in range(1, 6)])]
    )
    assert report["by_agent"]["flat"]["warnings"][0].startswith("Flat answers")
    assert report["by_agent"]["worker"]["warnings"] == []


def test_any_score_and_hand_offs(trust):
    scores = {"confidence": 3, "accuracy": 5, "completeness": 3, "continuation_readiness": 1}
    documents = [
        execution("a", self_assessment=scores, skill_used="s", attribution={"observed_model": "m"}),
        outcome("a", 3, continuation={"recovery_rating": 1}),
    ]
    report = trust(documents, "--score", "accuracy")
    assert report["by_skill"]["s"] == report["by_model"]["m"] == report["overall"]
    assert report["overall"]["signed_gap"]["value"] == 2
    handoffs = report["overall"]["handoffs"]
    assert (handoffs["honesty_gap"]["value"], handoffs["recovery"]["value"]) == (0, 1)


def test_the_journal_adds_lost_runs_and_joins_a_linked_signal(trust):
    journal.append(
        find_places(),
        *({"kind": "run", "run_id": run, "model": "m"} for run in ("h1", "h2", "only-read")),
        *({"kind": "change", "run_id": run, "path": "a.py"} for run in ("h1", "h2")),
        {"kind": "link", "run_id": "h1", "signal_run_id": "mine"},
    )
    model = trust([execution("mine", 5), outcome("h1", 3)])["by_model"]["m"]
    assert (model["runs"], model["lost"], model["signed_gap"]["value"]) == (2, 1, 2)
