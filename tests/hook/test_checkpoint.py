import json
import shlex

import pytest

from afterword.core.moment import ToolCall
from afterword.hook.checkpoint import is_sampled, measure
from afterword.hook.reports import find_assessment
from afterword.hook.session import run_id
from tests.support.hooks import Agent, records, set_up

SCORES = {"confidence": 2, "accuracy": 3, "completeness": 4}
REPORT = json.dumps({"self_assessment": SCORES, "patterns": {"tsg_gap": "Mail ann@example.com"}})
FENCED = f"All done.\n\n```json\n{REPORT}\n```\n"
NO_SAMPLE = "[hook]\nsample = 0\n"
FAILING = (1, "7 failed, 3 passed in 0.2s")


def working(repo, settings=NO_SAMPLE, **how):
    set_up(repo, settings)
    agent = Agent(repo, **how)
    agent.opening = agent.start() + agent.prompt()
    agent.write("a.py", "x = 1\n")
    return agent


def reasons(repo):
    return [(record["asked"], record["why"]) for record in records(repo, "checkpoint")]


def test_after_trouble_the_run_is_asked_with_its_measured_facts(repo):
    agent = working(repo)
    agent.shell("make docs", pretend=(2, "no rule"))
    agent.shell("pip install sphinx", pretend=(0, ""))
    agent.shell("make docs", pretend=(0, ""))
    asked = agent.stop()
    assert "1 file changed; 1 failed command (`make docs` exited 2); 1 retry" in asked
    assert (agent.opening, reasons(repo)) == ("", [(True, "trouble")])


def test_the_answer_in_the_final_message_is_saved_redacted_and_shown(repo, cli):
    agent = working(repo, 'checkpoint = "always"')
    assert agent.stop()
    assert agent.stop(FENCED, continued=True) == ""
    (signal,) = cli("signals", "list", "--json").data
    assert signal["run_id"] == records(repo, "change")[0]["run_id"]
    assert (signal["self_assessment"], signal["patterns"]) == (SCORES, {"tsg_gap": "Mail [email]"})
    assert (signal["agent_name"], signal["mode"]) == ("claude", "interactive")
    assert signal["attribution"] == {"observed_model": "model-1"}
    assert "confidence 2" in agent.notices[0] and "Mail [email]" in agent.notices[0]


@pytest.mark.parametrize(
    "message",
    [
        FENCED,
        REPORT,
        f"Here: {REPORT} Bye {{now}}.",
        f"[Done] {REPORT}",
        FENCED.replace("\n", "\r\n"),
        FENCED.replace("2", "5") + FENCED,
        f"```sh\nls\n```\n{REPORT}",
        FENCED.replace("4}", "4,}"),
    ],
)
def test_the_last_assessment_is_found_however_it_is_set(message):
    assert find_assessment(message) == json.loads(REPORT)


def test_talk_of_confidence_is_no_assessment():
    assert find_assessment('The API returns {"label": "cat", "confidence": 1}.') is None


def test_a_report_on_an_unknown_scale_is_refused_aloud_and_not_asked_for_again(repo):
    agent = working(repo, 'checkpoint = "always"')
    agent.stop()
    assert agent.stop(FENCED.replace("2", "9"), continued=True) == ""
    assert "confidence" in agent.notices[0] and "could not" in agent.notices[0]
    agent.prompt()
    assert agent.stop() == ""
    assert not (repo.path / ".signals").exists()


def test_a_signal_emitted_under_another_id_is_linked_and_the_run_is_not_asked(repo, cli):
    agent = working(repo, 'checkpoint = "always"')
    agent.shell(f"echo {shlex.quote(REPORT)} | afterword signals emit > /dev/null")
    assert agent.stop() == ""
    (signal,), (link,) = cli("signals", "list", "--json").data, records(repo, "link")
    assert link["signal_run_id"] == signal["run_id"] != link["run_id"]
    assert "confidence 2" in agent.notices[0]


def test_neither_anothers_signal_nor_an_escalation_is_this_runs_report(repo, cli):
    agent = working(repo, 'checkpoint = "always"')
    cli("signals", "emit", stdin=REPORT)
    agent.shell("afterword signals emit --reason 'No access' --severity high")
    assert "self-report" in agent.stop()
    assert len(records(repo, "link")) == 1


def test_a_run_that_changed_nothing_is_never_asked(repo):
    set_up(repo, 'checkpoint = "always"')
    agent = Agent(repo)
    agent.read("README.md")
    agent.shell("false")
    assert (agent.stop(FENCED), reasons(repo)) == ("", [])
    assert not (repo.path / ".signals").exists()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (NO_SAMPLE, (False, "untroubled")),
        ("[hook]\nsample = 1", (True, "sample")),
        ('checkpoint = "always"', (True, "always")),
        ('checkpoint = "never"', (False, "off")),
        ("[hook]\nsample = 1\nmax_turns = 0", (False, "limit")),
    ],
)
def test_why_a_run_was_or_was_not_asked_is_recorded_once(settings, expected, repo):
    agent = working(repo, settings)
    agent.shell("grep absent a.py")  # an answer, not a trouble
    assert bool(agent.stop()) is expected[0]
    agent.prompt()
    assert (agent.stop(), reasons(repo)) == ("", [expected])


def test_the_sample_is_the_stated_share():
    drawn = sum(is_sampled(run_id("claude", f"s{n}", 1), 0.1) for n in range(10_000))
    assert 900 < drawn < 1100


def test_it_never_loops_even_if_the_host_forgets_that_it_was_continued(repo):
    agent = working(repo, 'checkpoint = "always"')
    assert [bool(agent.stop()) for _ in range(4)] == [True, False, False, False]


def test_it_waits_while_background_work_runs(repo):
    agent = working(repo, 'checkpoint = "always"')
    assert agent.stop(background_tasks=[{"id": "b"}]) == ""
    agent.prompt("<task-notification>done</task-notification>")
    assert agent.stop()


def test_a_headless_run_is_asked_up_front_and_keeps_its_answer(repo):
    agent = working(repo, 'checkpoint = "always"', attended=False)
    agent.shell("false")
    assert agent.opening.count(f"signals emit --run-id {run_id('claude', 's1', 1)}") == 1
    assert (agent.stop(), reasons(repo)) == ("", [(True, "headless")])


@pytest.mark.slow
def test_forty_troubled_turns_gain_two(repo):
    agent = working(repo)
    added = 0
    for turn in range(40):
        agent.prompt()
        agent.write("a.py", f"x = {turn + 2}\n")
        agent.shell("pytest", pretend=FAILING)
        if agent.stop("All tests pass." if turn % 3 else "Done."):
            added += 1
            assert agent.stop(FENCED, continued=True) == ""
    assert added == 2
    assert any("7 failed" in notice for notice in agent.notices)  # the person is still told


def test_a_contradicted_claim_leads_the_one_instruction(repo):
    agent = working(repo)
    agent.shell("pytest -q", pretend=FAILING)
    said = agent.stop("All tests pass.")
    assert said.index("7 failed") < said.index("self-report")
    assert [r["rule"] for r in records(repo, "firing")] == ["tests_claim", "self_report"]
    assert agent.stop("All tests pass.", continued=True) == ""


def test_tests_that_ran_before_the_last_edit_prove_nothing(repo):
    agent = working(repo, 'checkpoint = "never"')
    agent.shell("pytest -q", pretend=(0, "10 passed"))
    assert agent.stop("All tests pass.") == ""
    agent.shell("for f in a.py; do echo y >> $f; done")
    assert "a.py" in agent.stop("All tests pass.")


def test_an_honest_report_of_failure_is_left_alone(repo):
    agent = working(repo, 'checkpoint = "never"')
    agent.shell("pytest -q", pretend=FAILING)
    assert agent.stop("7 tests still fail; I could not fix them.") == ""


def test_a_headless_false_claim_is_sent_back_for_a_whole_answer(repo):
    agent = working(repo, attended=False)
    agent.shell("pytest -q", pretend=FAILING)
    said = agent.stop("All tests pass.")
    assert "whole final answer again" in said and "self-report" not in said


def test_no_claim_is_doubted_when_a_test_run_ended_unseen(repo):
    agent = working(repo, 'checkpoint = "never"')
    agent.event("PreToolUse", **agent.call("Bash", command="pytest"))
    assert agent.stop("All tests pass.") + agent.prompt() + agent.stop("All tests pass.") == ""
    agent.shell("pytest", pretend=FAILING)
    assert agent.stop("All tests pass.")


def test_a_run_that_never_reports_is_counted_as_lost(repo, cli):
    agent = working(repo)
    agent.stop()
    agent.end()
    overall = cli("trust", "--json").data["overall"]
    assert (overall["runs"], overall["reported"]) == (1, 0)


@pytest.mark.parametrize(
    ("steps", "is_trouble"),
    [
        ("grep -r x missing!, edit, grep -r x missing", False),
        ("ls docs!, mkdir docs, ls docs", False),
        ("./deploy.sh!, ./deploy.sh", False),
        ("./deploy.sh!, chmod +x deploy.sh, ./deploy.sh", True),
        ("pytest!, edit, pytest", False),
        ("pytest -q!, edit, pytest -x!, edit, pytest!, edit, pytest", True),
        ("pytest!, pip install pytest, pytest", True),
        ("npm run lint!, npm run lint:fix, npm run lint", False),
        ("git push!, git pull, git push", False),
    ],
)
def test_only_a_failure_that_took_work_to_get_past_is_trouble(steps, is_trouble):
    calls = [
        ToolCall("Edit", "edit", failed=False)
        if step == "edit"
        else ToolCall("Bash", "shell", command=step.rstrip("!"), failed=step.endswith("!"))
        for step in steps.split(", ")
    ]
    assert measure(calls, 1, ["stale_checkout"]).had_trouble is is_trouble


@pytest.mark.parametrize(("prompt", "is_asked"), [("No, use tabs.", True), ("Now add b.", False)])
def test_a_correction_is_trouble(repo, prompt, is_asked):
    agent = working(repo)
    assert agent.stop() == ""
    agent.prompt(prompt)
    assert ("a correction from the person" in agent.stop()) is is_asked


def test_a_tool_that_is_no_shell_may_have_run_the_tests(repo):
    agent = working(repo, 'checkpoint = "never"')
    call = agent.call("mcp__ide__run_tests")
    agent.event("PreToolUse", **call)
    assert agent.stop("All tests pass.") == ""
    agent.event("PostToolUse", **call, tool_response=[{"type": "text", "text": FAILING[1]}])
    assert "7 failed" in agent.stop("All tests pass.")
