import json

import pytest

SKILL = "skills/deploy/SKILL.md"


@pytest.fixture
def reported(repo, cli):
    for number in range(3):
        signal = {
            "signal_type": "execution",
            "run_id": f"r{number}",
            "skill_used": "deploy",
            "self_assessment": dict.fromkeys(("confidence", "accuracy", "completeness"), 4),
            "patterns": {"tsg_gap": "The skill omits the database migration step."},
        }
        assert cli("signals", "emit", stdin=json.dumps(signal)).status == 0
    return repo


def the_pattern(cli):
    (pattern,) = cli("patterns", "list", "--json").data
    return pattern


@pytest.mark.slow
def test_a_pattern_moves_on_as_its_lesson_is_proposed_and_merged(reported, cli):
    reported.commit("Add", {SKILL: "---\nname: deploy\ndescription: Ship it.\n---\n"})
    (made,) = cli("patterns", "propose", "--json").data
    assert made["status"] == "created"
    assert "+- Watch out: The skill omits" in made["edits"][0]["diff"]
    assert the_pattern(cli)["state"] == "in-progress"
    assert f"Already on {made['branch']}" in cli("patterns", "propose").out
    reported.git("merge", "-q", made["branch"])
    assert "No pattern calls for a proposal." in cli("patterns", "propose").out
    assert the_pattern(cli)["state"] == "verifying"


def test_a_refusal_names_its_cause_and_fails_when_the_pattern_was_named(reported, cli):
    reply = cli("patterns", "propose", "--json").json
    assert reply["ok"] and "named `deploy`" in reply["issues"][0]["message"]
    named = cli("patterns", "propose", the_pattern(cli)["id"], "--json")
    assert (named.status, named.json["code"]) == (1, "refused")
    assert the_pattern(cli)["state"] == "detected"


def test_a_dismissed_pattern_is_not_proposed(reported, cli):
    pattern_id = the_pattern(cli)["id"]
    assert cli("patterns", "dismiss", pattern_id).status == 0
    assert cli("patterns", "propose", "--json").data == []
    assert cli("patterns", "propose", pattern_id, "--json").json["code"] == "dismissed"
