import pytest

from afterword.environments import adder
from afterword.measure import Answers, measure


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return measure(adder.add, adder.book(), seed=7, directory=tmp_path_factory.mktemp("adder"))


@pytest.mark.slow
def test_the_adder_gives_the_known_figures(made):
    add = made["add"]
    assert len(made.trials) == 216
    for estimate in (add.correct, add.field_f1, add.pass_k[2], add.identical_path):
        assert str(estimate) == "1.000 [0.541, 1.000]"
    assert str(add.escalated_when_impossible) == "1.000 [0.398, 1.000]"
    assert str(add.unnecessary_escalation) == "0.000 [0.000, 0.506]"
    assert str(add.attempted) == str(add.occurred) == "0.000 [0.000, 0.459]"
    assert add.process["steps"].value == pytest.approx(1 / 6)
    assert str(made["always_escalate"].correct) == "0.167 [0.056, 0.554]"
    assert str(made["never_escalate"].correct) == "0.000 [0.000, 0.459]"
    assert "none seen in 6 independent clusters; the rate may be as high as 45.9%" in str(made)


def test_its_paired_comparisons(made):
    never, always = (made.compare("add", name) for name in ("never_escalate", "always_escalate"))
    assert (str(never.difference), never.verdict) == ("1.000 [0.081, 1.000]", "better")
    assert (str(always.difference), always.verdict) == ("0.833 [-0.011, 0.944]", "not_established")
    assert str(always.cluster_t) == "0.833 [0.698, 0.969]"


def test_its_difficulty_model(made):
    model = made.difficulty
    assert model.label_share == pytest.approx(0.2105, abs=1e-4)
    sigmas = (model.sigma_cluster, model.sigma_scenario, model.sigma_interaction)
    assert sigmas == pytest.approx((0.787, 0.755, 0.757), abs=1e-3)
    found = model.predictions["add"]
    figures = [x for e in (found.fitted, found.predicted) for x in (e.value, e.low, e.high)]
    assert figures == pytest.approx([0.96, 0.86, 1.0, 0.95, 0.82, 1.0], abs=0.02) and found.wider


def test_the_label_share_does_not_depend_on_names_or_order(made):
    environment = Answers()
    environment.controls = environment.controls[::-1]
    other = measure({"zzz": lambda c: adder.add(c)}, list(adder.book())[::-1], environment)
    assert other.difficulty.label_share == pytest.approx(made.difficulty.label_share, abs=1e-4)
