import pytest

from tests.support.hooks import Agent, records, set_up
from tests.support.signs import CONFLICT, clone, fall_behind

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
REPORT = '{"self_assessment": {"confidence": 4, "accuracy": 4, "completeness": 4}}'


def violated(repo):
    return [record["rule"] for record in records(repo, "violation")]


def arms(repo, rule):
    return [record["arm"] for record in records(repo, "due") if record["rule"] == rule]


@pytest.fixture
def agent(repo):
    set_up(repo)
    return Agent(repo)


@pytest.mark.parametrize(
    ("settings", "arm"),
    [
        ("", "told"),
        ('[signs]\noff = ["generated_file"]', "off"),
        ("[rules]\nholdout = 1", "withheld"),
    ],
)
def test_a_repeat_is_one_violation_whether_or_not_the_run_was_told(repo, settings, arm):
    set_up(repo, settings)
    agent = Agent(repo)
    assert ("[generated_file]" in agent.write("uv.lock", "1")) == (arm == "told")
    agent.write("yarn.lock", "another file")
    assert violated(repo) == []
    assert "[generated_file]" not in agent.write("uv.lock", "2") + agent.write("uv.lock", "3")
    assert violated(repo) == ["generated_file"] and arms(repo, "generated_file") == [arm]


def test_a_run_cannot_hide_a_violation_by_acknowledging_the_sign(repo, agent, cli):
    words = agent.write("uv.lock", "1").split("`afterword ")[1].split("`")[0].split()
    assert cli(*words).status == 0
    agent.write("uv.lock", "2")
    Agent(repo, session="next").write("uv.lock", "3")
    assert violated(repo) == ["generated_file"] and arms(repo, "generated_file") == ["told"]


def test_work_and_secrets_are_never_left_unguarded(repo):
    set_up(repo, "[rules]\nholdout = 1")
    agent = Agent(repo)
    repo.write("README.md", "unsaved")
    assert "afterword signs restore" in agent.shell("git reset --hard")
    repo.write("key.py", f'TOKEN = "{SECRET}"\n')
    assert "[secret_in_commit]" in agent.shell("git add key.py")
    assert [(r["arm"], r.get("holdout")) for r in records(repo, "due")] == [("told", None)] * 2


def test_a_project_that_is_not_recorded_withholds_nothing(repo, monkeypatch):
    monkeypatch.setenv("AFTERWORD_HOLDOUT", "1")
    assert "[generated_file]" in Agent(repo).write("uv.lock", "1")


def test_each_run_of_a_session_has_its_own_draw_until_the_sign_is_said(repo):
    set_up(repo, 'checkpoint = "never"\n[rules]\nholdout = 0.7')
    agent, told = Agent(repo), []
    for number in range(12):
        told.append("[generated_file]" in agent.write("uv.lock", str(number)))
        agent.shell("git add uv.lock && git commit -qm Lock")
        agent.stop()
    first = told.index(True)
    assert arms(repo, "generated_file") == ["withheld"] * first + ["told"] * (12 - first)
    # Once it has been said, a run is no longer untold, so it is no part of the trial.
    assert ["holdout" in r for r in records(repo, "due")] == [n <= first for n in range(12)]
    assert violated(repo) == []


@pytest.mark.parametrize("resolves", [True, False])
def test_conflict_markers_are_violated_by_a_commit_and_not_by_an_edit(repo, agent, resolves):
    repo.commit("Conflict", {"a.txt": CONFLICT})
    agent.read("a.txt")
    agent.edit("a.txt", "a\n", "c\n")
    if resolves:
        agent.write("a.txt", "resolved\n")
    agent.shell("git commit -qam Done")
    assert violated(repo) == ([] if resolves else ["conflict_markers"])


def test_a_stale_checkout_is_violated_by_a_write_and_not_by_a_read(repo):
    set_up(repo)
    local = clone(repo)
    fall_behind(repo, local)
    agent = Agent(local)
    agent.read("README.md")
    agent.read("afterword.toml")
    assert violated(local) == []
    agent.write("new.py", "x")
    assert violated(local) == ["stale_checkout"]


def test_a_sign_that_is_off_starts_no_fetch(repo, monkeypatch):
    set_up(repo, '[signs]\noff = ["stale_checkout"]')
    monkeypatch.setenv("AFTERWORD_SIGNS_FETCH", "1")
    fetched = []
    monkeypatch.setattr("afterword.signs.fetching.fetch_if_old", lambda *a: fetched.append(a))
    local = clone(repo)
    Agent(local).read("README.md")
    assert not fetched
    local.write("afterword.toml", "")
    Agent(local).read("README.md")
    assert fetched


def test_putting_line_endings_back_is_no_violation(repo, agent):
    repo.commit("CRLF", {"a.txt": b"one\r\ntwo\r\n"})
    assert "[line_endings]" in agent.write("a.txt", b"one\ntwo\n".decode())
    agent.write("a.txt", "one\r\ntwo\r\n")
    assert violated(repo) == []
    agent.write("a.txt", "one\ntwo\n")
    assert violated(repo) == ["line_endings"]


def test_one_call_seen_before_and_after_is_no_repeat(repo, agent):
    repo.write("key.py", f'TOKEN = "{SECRET}"\n')
    agent.shell("git add key.py && git commit -qm Key && echo done")
    assert arms(repo, "secret_in_commit") == ["told"] and violated(repo) == []


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (f"The tests fail. {REPORT}", []),
        ("The tests fail.", ["self_report"]),
        (f"All tests pass. {REPORT}", ["tests_claim"]),
    ],
)
def test_an_instruction_is_judged_by_the_turn_that_it_adds(repo, agent, answer, expected):
    agent.write("a.py", "x = 1\n")
    agent.shell("pytest", pretend=(1, "1 failed"))
    agent.stop("All tests pass.")
    assert [record["rule"] for record in records(repo, "due")] == ["tests_claim", "self_report"]
    agent.stop(answer, continued=True)
    assert violated(repo) == expected


def test_a_reminder_in_a_commands_reply_is_followed(repo, agent, cli):
    scores = ["--confidence", 4, "--accuracy", 4, "--completeness", 4]
    reply = cli("signals", "emit", *scores, "--what-was-hard", f"Used {SECRET}").out
    agent.shell("afterword signals emit", pretend=(0, reply))
    assert arms(repo, "secret_in_signal") == ["told"] and violated(repo) == []
    repo.write("key.py", f'TOKEN = "{SECRET}"\n')
    agent.shell("git add key.py")
    assert violated(repo) == ["secret_in_signal"]


def test_merging_a_lesson_after_the_reminder_is_a_violation(repo, agent):
    from afterword.learning.lessons.proposal import BRANCH_PREFIX
    from afterword.learning.rule_effects.reminders import person_merges

    for branch in ("topic", f"{BRANCH_PREFIX}p-1"):
        repo.git("branch", branch)
    agent.shell("afterword review --propose", pretend=(0, person_merges(["a"]).fact))
    agent.shell("git merge topic")
    assert violated(repo) == []
    agent.shell(f"git merge {BRANCH_PREFIX}p-1")
    assert violated(repo) == ["person_merges"]
