import hashlib
import json
import os
from pathlib import Path

import pytest

from afterword.core.paths import user_state
from tests.support.fingerprints import line_changes
from tests.support.hooks import Agent, captured, records, send, set_up
from tests.support.repo import Repo


@pytest.fixture
def agent(repo):
    set_up(repo, 'checkpoint = "never"')
    repo.commit("Add", {"a.py": "x = 1\ny = 1\n", "lib/b.py": "b = 1\n"})
    made = Agent(repo)
    made.start()
    made.prompt()
    return made


def changes(repo):
    """Each path's latest record, which is its whole change."""
    return {r["path"]: (sorted(r["added"]), sorted(r["removed"])) for r in records(repo, "change")}


def change(before, after):
    return tuple(map(sorted, line_changes(before.encode(), after.encode())))


def test_edits_add_up_to_the_runs_whole_change(agent, repo):
    agent.edit("a.py", "x = 1", "x = 2")
    agent.edit("a.py", "x = 2", "x = 3")
    agent.write("new/c.py", "c = 1\n")
    assert changes(repo) == {"a.py": change("x = 1", "x = 3"), "new/c.py": change("", "c = 1")}
    assert records(repo, "change")[-1]["blob"] == repo.git("hash-object", "new/c.py")


def test_what_the_person_edits_before_and_between_calls_is_not_the_runs(agent, repo):
    repo.write("a.py", "x = 1\ny = 1\nmine = 1\n")
    repo.write("notes.txt", "mine\n")
    agent.edit("a.py", "x = 1", "x = 2")
    repo.write("a.py", "x = 2\ny = 1\nmine = 2\n")
    repo.write("lib/b.py", "b = 2\n")
    agent.shell("""python -c "open('a.py', 'a').write('z = 1')" """)
    assert changes(repo) == {"a.py": change("x = 1", "x = 2\nz = 1")}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("echo z=1 >> a.py", {"a.py": ("", "z=1")}),
        ("cd lib && perl -pi -e s/1/2/ b.py", {"lib/b.py": ("b = 1", "b = 2")}),
        ("rm -r lib", {"lib/b.py": ("b = 1", "")}),
        ("git mv lib/b.py 'c d.py'", {"lib/b.py": ("b = 1", ""), "c d.py": ("", "b = 1")}),
        ("for f in p q; do echo $f > $f.txt; done", {"p.txt": ("", "p"), "q.txt": ("", "q")}),
        ("echo z=1 >> a.py; exit 1", {"a.py": ("", "z=1")}),
        ("env -u PYTHONDONTWRITEBYTECODE python -c 'import a'; ls; git status", {}),
    ],
)
def test_a_shell_commands_changes_are_found(command, expected, agent, repo):
    agent.shell(command)
    assert changes(repo) == {path: change(*pair) for path, pair in expected.items()}


def test_a_change_that_is_undone_is_recorded_as_nothing(agent, repo):
    agent.edit("a.py", "x = 1", "x = 2")
    agent.shell("git checkout -- a.py")
    assert changes(repo) == {"a.py": ([], [])}


def test_work_edited_and_committed_in_one_command_is_found(agent, repo):
    agent.shell(
        "git checkout -qb topic && for f in a.py; do echo z >> $f; done && git commit -qam Z"
    )
    assert changes(repo) == {"a.py": change("", "z")}
    assert [r["commit"] for r in records(repo, "commit")] == [repo.git("rev-parse", "HEAD")]


def test_other_peoples_commits_are_not_the_runs(agent, repo):
    repo.git("checkout", "-qb", "theirs")
    repo.commit("Theirs", {"a.py": "theirs = 1\n"})
    repo.git("checkout", "-q", "main")
    agent.shell("git merge -q theirs")
    repo.commit("By hand", {"lib/b.py": "b = 9\n"})
    agent.shell("git commit -m Nothing")
    assert (changes(repo), records(repo, "commit")) == ({}, [])


def test_the_first_commit_of_a_new_repository_is_found(tmp_path):
    repo = Repo(tmp_path)
    repo.git("init", "-q")
    repo.write("afterword.toml", "")
    Agent(repo).shell("for f in a; do echo z > $f; done; git add a; git commit -qm First")
    assert changes(repo) == {"a": change("", "z")}
    assert len(records(repo, "commit")) == 1


def test_a_command_whose_end_is_never_reported_is_settled_at_the_stop(agent, repo):
    agent.event("PreToolUse", **agent.call("Bash", command="make format"))
    repo.write("a.py", "x = 1\ny = 2\n")
    agent.stop()
    assert changes(repo) == {"a.py": change("y = 1", "y = 2")}


def test_an_edit_whose_hook_ran_out_of_time_is_settled_at_the_stop(agent, repo):
    agent.event("PreToolUse", **agent.call("Write", file_path="c.py"))
    repo.write("c.py", "c = 1\n")
    agent.stop()
    assert changes(repo) == {"c.py": change("", "c = 1")}


def test_a_session_long_idle_is_forgotten(agent, repo):
    (state,) = Path(user_state()).glob("sessions/*/*/session")
    os.utime(state, (0, 0))
    Agent(repo, session="later").start()
    assert not state.parent.exists()


def test_work_that_the_person_commits_by_hand_is_graded(agent, repo, cli):
    agent.write("c.py", "".join(f"value_{n} = compute({n})\n" for n in range(10)))
    agent.stop()
    agent.end()
    repo.git("add", "c.py")
    repo.git("commit", "-qm", "By hand")
    repo.git("revert", "--no-edit", "HEAD")
    cli("signals", "grade")
    (outcome,) = cli("signals", "list", "--json").data
    assert (outcome["run_id"], outcome["quality_rating"]) == (records(repo, "end")[0]["run_id"], 1)


def test_an_edit_reported_only_afterwards_is_compared_with_the_last_commit(agent, repo):
    repo.write("a.py", "x = 2\ny = 1\n")
    send("codex", captured("codex", "post_apply_patch_edit", repo))
    assert changes(repo) == {"a.py": change("x = 1", "x = 2")}


def test_files_elsewhere_are_left_out_but_a_worktrees_are_not(agent, repo, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "side")
    agent.write("../elsewhere.py", "e = 1\n")
    agent.edit("../side/a.py", "x = 1", "x = 2")
    assert changes(repo) == {"a.py": change("x = 1", "x = 2")}


def test_a_run_ends_with_its_commit_its_signal_or_the_session(agent, repo):
    agent.edit("a.py", "x = 1", "x = 2")
    agent.stop()
    agent.prompt("And commit it.")
    agent.shell("git commit -qam Two")
    agent.stop()
    agent.prompt()
    agent.edit("a.py", "x = 2", "x = 3")
    agent.stop()
    repo.git("commit", "-qam", "By hand")
    agent.prompt()
    agent.shell("afterword signals emit --confidence 3 --accuracy 3 --completeness 3")
    agent.stop()
    agent.prompt()
    agent.read("a.py")
    agent.end()
    agent.end()
    ends = records(repo, "end")
    assert [end["why"] for end in ends] == ["commit", "commit", "signal", "session"]
    assert len({end["run_id"] for end in ends}) == 4


def test_a_subagents_work_is_its_parents(agent, repo):
    call = {**agent.call("Write", file_path="c.py"), "agent_id": "sub", "model": "small"}
    agent.read("a.py")
    agent.event("PreToolUse", **call)
    repo.write("c.py", "c = 1\n")
    agent.event("PostToolUse", **call)
    (run,) = records(repo, "run")
    assert records(repo, "change")[0]["run_id"] == run["run_id"]
    assert (run["model"], run["mode"], run["branch"]) == ("model-1", "interactive", "main")
    assert (run["host"], run["head"]) == ("claude", repo.git("rev-parse", "HEAD"))


def test_skills_are_recorded_with_their_hashes_however_they_are_loaded(agent, repo):
    names = ("by-tool", "by-read", "by-cat", "by-slash", "unused", "emit-signal")
    for name in names:
        repo.write(f".claude/skills/{name}/SKILL.md", name)
    agent.prompt("/by-slash now, for $5")
    agent.event("PreToolUse", **agent.call("Skill", skill="by-tool"))
    agent.event("PreToolUse", **agent.call("Skill", skill="emit-signal"))
    agent.read(".claude/skills/by-read/SKILL.md")
    agent.shell("cat .claude/skills/by-cat/SKILL.md")
    expected = {name: hashlib.sha256(name.encode()).hexdigest()[:12] for name in names[:4]}
    assert records(repo, "run")[-1]["skills"] == expected


def test_no_content_or_secret_is_written_down(agent, repo, home):
    token = "ghp_" + "a1B2" * 9
    agent.prompt("a private wish")
    agent.write("c.py", "private_code = 1\n")
    agent.shell("cat > d.py <<'END'\nprivate_code = 2\nEND")
    agent.shell(f"deploy --token {token}", pretend=(1, f"bad token {token}"))
    kept = [path for path in (home / user_state() / "sessions").rglob("*") if path.is_file()]
    written = json.dumps(records(repo)).encode() + b"".join(path.read_bytes() for path in kept)
    assert b"deploy" in written
    assert b"private" not in written and token.encode() not in written


def test_a_repository_that_was_never_set_up_gets_no_file(repo):
    agent = Agent(repo, attended=False)
    assert agent.start() + agent.prompt() + agent.write("a.py", "x\n") + agent.stop() == ""
    assert repo.git("status", "--porcelain", "--ignored") == "?? a.py"


def test_an_event_sent_by_two_settings_files_counts_once(repo):
    set_up(repo)
    repo.write(".afterword/briefing.json", '{"format": 1, "items": [{"text": "Use uv."}]}')
    compacted = {**captured("claude", "session_start", repo), "source": "compact"}
    answers = [send("claude", compacted, "--scope", scope) for scope in ("user", "project", "user")]
    assert list(map(bool, answers)) == [True, False, True]


def test_recording_goes_on_after_git_status_has_been_too_slow(agent, repo, monkeypatch):
    with monkeypatch.context() as slow:
        slow.setattr("afterword.signs.unsaved.status.GIT_SECONDS", 0)
        heard = "".join(agent.shell("make -v") for _ in range(3))
    assert heard.count("[no_safety_copy]") == 1
    agent.shell("for f in a.py; do echo z=1 >> $f; done")
    assert changes(repo) == {"a.py": change("", "z=1")}


def test_a_command_costs_one_git_status_before_and_one_after(agent, repo, monkeypatch):
    from afterword.core import spawn

    started, run = [], spawn.run
    monkeypatch.setattr(spawn, "run", lambda *given: started.append(given[0]) or run(*given))
    repo.write("a.py", "unsaved\n")
    agent.shell("make -v")
    assert ["status" in words for words in started] == [True, True]
