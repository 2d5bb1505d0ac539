import pytest

from afterword.core.finding import Finding
from afterword.guidance.engine import choose, evaluate
from afterword.guidance.reply import Issue, Reply
from afterword.guidance.rule import Rule


def says(name, tier="reminder", priority=0):
    def check(_):
        return Finding(name)

    return Rule(check, id=name, kind="reminder", evidence="a report", tier=tier, priority=priority)


def test_a_rule_needs_evidence():
    with pytest.raises(ValueError, match="evidence"):
        Rule(lambda state: None, kind="reminder", evidence=" ")


def test_two_reminders_are_chosen_by_priority_and_the_rest_are_held():
    guidance = choose(evaluate([says("a"), says("b", priority=2), says("c", priority=1)], None))
    assert [finding.rule for finding in guidance.reminders] == ["b", "c"]
    assert [finding.rule for finding in guidance.held] == ["a"]


def test_a_failing_rule_does_not_take_the_others_with_it():
    failed = []
    broken = Rule(lambda state: state.missing, id="broken", kind="sign", evidence="a report")
    found = evaluate([broken, says("a")], None, lambda rule, _: failed.append(rule.id))
    assert ([finding.rule for finding in found], failed) == (["a"], ["broken"])


def test_text_and_json_carry_the_same_tiers_apart():
    findings = evaluate([says("now", "instruction"), says("keep")], None)
    reply = Reply(7, "result", "done", [Issue("bad", "a file")], findings, "next")
    assert reply.as_text().splitlines() == [
        *("result", "issue: a file", "reminder: keep", "done", "hint: next", "instruction: now")
    ]
    assert reply.as_json() == {
        **{"ok": True, "code": "ok", "data": 7, "error": None},
        "issues": [{"code": "bad", "message": "a file"}],
        **{"reminders": ["keep"], "hint": "next", "instruction": "now"},
    }
