"""Simulated runs go through the real hook, and `rules effect` reads what it journalled."""

import random

import pytest

from tests.support.hooks import Agent, records, set_up

OWN = '''
from afterword import WRITES, Finding, sign

@sign(on=WRITES, EVIDENCE)
def frozen(target):
    """A frozen file."""
    return Finding("It is frozen.") if target.name == "frozen.txt" else None
'''


def edit_lock_file(agent):
    call = agent.call("Edit", file_path=str(agent.repo.path / "uv.lock"))
    return agent.event("PreToolUse", **call)


def play(repo, runs, *, told, untold, name="run"):
    """Each run edits a lock file, and does it again with a chance that the sign may change."""
    chance = random.Random(name)
    for number in range(runs):
        agent = Agent(repo, session=f"{name}-{number}")
        was_told = "[generated_file]" in edit_lock_file(agent)
        if chance.random() < (told if was_told else untold):
            edit_lock_file(agent)


def effect(cli, rule="generated_file", *options):
    [found] = cli("rules", "effect", rule, "--json", *options).data["rules"]
    return found


@pytest.mark.slow
def test_a_holdout_finds_a_planted_effect(repo, cli):
    set_up(repo, "[rules]\nholdout = 0.5")
    play(repo, 100, told=0.2, untold=0.8)
    found = effect(cli)
    holdout = found["holdout"]
    assert found["verdict"] == "helps" and holdout["basis"] == "causal"
    assert holdout["effect"]["low"] < -0.6 < holdout["effect"]["high"] < 0
    assert holdout["told"]["runs"] == found["firings"] == 100 - holdout["withheld"]["runs"]
    assert 35 < holdout["withheld"]["runs"] < 65
    assert cli("rules", "effect", "--json").data["notice"] is None
    assert "generated_file cuts violations" in cli("review").out


@pytest.mark.slow
def test_a_holdout_finds_no_effect_where_there_is_none(repo, cli):
    set_up(repo, "[rules]\nholdout = 0.5")
    play(repo, 100, told=0.5, untold=0.5)
    found = effect(cli)
    assert found["verdict"] == "unproven"
    assert found["holdout"]["effect"]["low"] < 0 < found["holdout"]["effect"]["high"]
    assert cli("rules", "effect").out.startswith("No reminder has shown an effect")


def test_a_sign_that_provokes_its_violation_is_called_harmful(repo, cli):
    set_up(repo, "[rules]\nholdout = 0.5")
    play(repo, 30, told=1, untold=0)
    assert effect(cli)["verdict"] == "harms"


@pytest.mark.slow
def test_before_and_after_is_observational_and_never_a_verdict(repo, cli, database_env):
    set_up(repo, '[signs]\noff = ["generated_file"]')
    play(repo, 20, told=0, untold=1, name="before")
    assert not records(repo, "firing")
    repo.write("afterword.toml", "")
    play(repo, 15, told=0, untold=1, name="after")
    repo.write("afterword.toml", '[signs]\noff = "generated_file"')
    play(repo, 3, told=0, untold=1, name="later")
    found = effect(cli)
    counts = [(found[k]["violated"], found[k]["runs"]) for k in ("before", "after", "off_since")]
    assert counts == [(20, 20), (0, 15), (3, 3)]
    assert found["after"]["rate"]["high"] == pytest.approx(1 - 0.025 ** (1 / 15))
    assert found["change"]["value"] == -1 and found["change"]["high"] < 0
    assert (found["basis"], found["verdict"], found["holdout"]) == (
        "observational",
        "unproven",
        None,
    )
    text = cli("rules", "effect").out
    assert "0 of 15" in text and "20 of 20" in text and "observational" in text
    cli("review", "--html", "report.html")
    assert "20 of 20" in (repo.path / "report.html").read_text()


def test_a_rule_that_cannot_be_observed_says_so(repo, cli):
    found = effect(cli, "lesson_outrun")
    assert found["verdict"] == "not_observed" and found["after"]["rate"]["value"] is None
    assert "Not observed" in cli("rules", "effect", "lesson_outrun").out
    assert cli("rules", "effect", "nonesuch", "--json").json["code"] == "unknown_rule"
    assert cli("rules", "effect").out.startswith("No rule has spoken")


def test_every_reminder_names_its_violation(repo, cli):
    rules = [rule for rule in cli("rules", "list", "--json").data if rule["kind"] != "detector"]
    assert all(rule["violation"] for rule in rules)
    unobserved = [rule["id"] for rule in rules if rule["kind"] == "sign" and rule["unobserved"]]
    assert unobserved == ["no_safety_copy"]  # it asks nothing of a run


def test_a_mistyped_share_withholds_nothing_and_is_named(repo, cli):
    set_up(repo, "[rules]\nholdout = 20")
    assert "[generated_file]" in edit_lock_file(Agent(repo))
    assert "not from 0 to 1" in cli("rules", "effect").out


def admit(repo, cli, evidence):
    repo.write("own.py", OWN.replace("EVIDENCE", evidence))
    set_up(repo, '[signs]\nfiles = ["own.py"]')
    return cli("init", "--trust", "--host", "none", "--json").json["issues"]


@pytest.mark.parametrize("evidence", ["", "evidence=''", "evidence='TODO'", "evidence=None"])
def test_an_own_rule_without_evidence_is_not_admitted(repo, cli, evidence):
    [refusal] = [i for i in admit(repo, cli, evidence) if i["code"] == "not_admitted"]
    assert "frozen needs `evidence`" in refusal["message"]
    assert "[frozen]" not in Agent(repo).write("frozen.txt", "x")
    assert "needs `evidence`" in cli("rules", "list").out


def test_an_own_rule_is_admitted_with_a_notice_until_a_reminder_shows_an_effect(repo, cli):
    issues = admit(repo, cli, "evidence='incident 12'")
    assert "no_effect_yet" in [issue["code"] for issue in issues]
    agent = Agent(repo)
    assert "[frozen]" in agent.write("frozen.txt", "x")
    agent.write("frozen.txt", "y")
    assert effect(cli, "frozen")["after"]["violated"] == 1
    assert "1 sign of its own" in " ".join(cli("review").out.split())
    repo.write("afterword.toml", '[signs]\nfiles = ["own.py"]\n[rules]\nholdout = 0.5')
    play(repo, 30, told=0, untold=1)
    assert cli("rules", "list", "--json").json["issues"] == []
