import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from afterword.core.moment import ToolCall
from afterword.signs.catalog import BUILT_IN, built_in
from tests.support.hooks import send
from tests.support.repo import Repo
from tests.support.signs import CONFLICT, Watcher, clone, fall_behind, worktree

GENERATED = "# @generated\n"
PATCH = "*** Begin Patch\n*** Update File: {0}\n@@\n-a\n+b\n*** End Patch"
WRITES = [
    "sed -i 's/a/b/' {0}",
    "perl -pi -e 's/a/b/' {0}",
    "echo x > {0}",
    "echo x >> {0}",
    "echo x | tee -a {0}",
    "cd .git && sed -i.bak -e 1d ../{0}",
    "apply_patch <<'EOF'\n" + PATCH + "\nEOF",
    "apply_patch '" + PATCH + "'",
]


def test_each_sign_cites_its_report_and_is_listed_under_its_own_occasions():
    assert len(BUILT_IN) == 21
    for name, occasions in BUILT_IN.items():
        sign = built_in(name)
        assert (sign.id, sign.on) == (name, occasions)
        assert sign.evidence.startswith("https://github.com/")
        assert sign.violation and sign.summary


def test_the_six_signs_speak_for_shell_commands_and_patches(repo, tmp_path):
    files = {"gen.py": GENERATED, "merge.txt": CONFLICT, "a.bin": b"\0", "shared.py": "a\n"}
    repo.commit("Add", files)
    stale = clone(repo)
    fall_behind(repo, stale)
    worktree(repo).write("shared.py", "b\n")
    (repo.path / "link").symlink_to(tmp_path / "outside")
    cases = [
        (stale, "README.md", "stale_checkout"),
        (repo, "link", "symlink_escape"),
        (repo, "merge.txt", "conflict_markers"),
        (repo, "shared.py", "concurrent_worktree_edit"),
        (repo, "a.bin", "binary_edit"),
        (repo, "gen.py", "generated_file"),
    ]
    for number, (place, name, sign) in enumerate(cases):
        for command in WRITES:
            assert list(Watcher(place, command + name).announce(command.format(name))) == [sign]
        assert list(Watcher(place, name).announce(PATCH.format(name), "patch")) == [sign]
        assert list(Watcher(place, "cat").announce(f"cat {name}")) == [sign] * (number < 3)


@pytest.mark.parametrize(
    "command",
    [
        "cat gen.py > copy.py",
        "sed s/a/b/ gen.py",
        "cp gen.py copy.py",
        "echo 'x > gen.py' # > gen.py",
        "cat > notes.txt <<EOF\nsed -i 1d gen.py\nEOF",
        'echo x > "$NAME"gen.py',
        "cd $(mktemp -d) && echo x > gen.py",
    ],
)
def test_sources_quoted_text_and_unknown_paths_are_quiet(repo, agent, command):
    repo.commit("Add", {"gen.py": GENERATED})
    assert agent.announce(command) == {}


@pytest.mark.parametrize(
    ("host", "event", "tool", "given"),
    [
        ("claude", "PreToolUse", "Grep", {"pattern": "x"}),
        ("claude", "PreToolUse", "Read", {"file_path": "README.md"}),
        ("claude", "PreToolUse", "Write", {"file_path": "not/made/yet.py", "content": "x"}),
        ("gemini", "AfterTool", "write_file", {"file_path": "new.py", "content": "x"}),
    ],
)
def test_a_search_a_bare_path_a_new_folder_and_another_agents_tool(repo, host, event, tool, given):
    local = clone(repo)
    fall_behind(repo, local)
    payload = {"session_id": "s", "cwd": str(local.path), "tool_name": tool, "tool_input": given}
    if host == "gemini":
        assert send(host, {**payload, "hook_event_name": "BeforeTool"}) == {}
    assert "[stale_checkout]" in json.dumps(send(host, {**payload, "hook_event_name": event}))


def test_folders_are_judged_inside_the_repository_and_by_what_git_tracks(tmp_path):
    repo = Repo.create(tmp_path / "build" / "node_modules" / "repo")
    repo.commit("Add", {"a.txt": CONFLICT, "src/build/a.txt": CONFLICT})
    for name in ("src/build/new.txt", "build/a.txt", "dist/a.txt", "node_modules/x/a.txt"):
        repo.write(name, CONFLICT)
    speaking = [n for n in repo.git("ls-files", "-co").split() if Watcher(repo).read(n)]
    assert sorted(speaking) == ["a.txt", "src/build/a.txt", "src/build/new.txt"]


def test_outside_a_repository_and_on_a_pipe_it_is_quiet(repo, agent, tmp_path):
    (tmp_path / "a.txt").write_text(CONFLICT)
    os.mkfifo(repo.path / "pipe")
    assert agent.edit(tmp_path / "a.txt") == agent.edit("pipe") == agent.edit("a\0b") == {}


def test_every_sign_obeys_the_ignore_list(repo, agent, monkeypatch):
    repo.write("README.md", CONFLICT)
    monkeypatch.setenv("AGENT_SIGNAGE_IGNORE", f"/elsewhere{os.pathsep}{repo.path}/")
    assert agent.read("README.md") == agent.announce("git reset --hard") == {}


@pytest.mark.parametrize("setting", ["enabled = false", 'off = ["conflict_markers"]'])
def test_switches(repo, agent, setting):
    repo.commit("Add", {"a.txt": CONFLICT, "afterword.toml": f"[signs]\n{setting}\n"})
    assert agent.read("a.txt") == {}


def test_each_session_and_agent_is_told_once_until_the_state_changes(repo, agent):
    repo.write("a.txt", CONFLICT)
    for watcher in (agent, Watcher(repo, agent="helper"), Watcher(repo, "s2"), Watcher(repo, "")):
        assert [len(watcher.read("a.txt")) for _ in range(2)] == [1, 0]
    repo.write("a.txt", CONFLICT * 2)
    assert "2 unresolved conflicts" in agent.read("a.txt")["conflict_markers"]


def test_of_many_calls_at_once_one_speaks(repo, agent):
    repo.write("a.txt", CONFLICT)
    with ThreadPoolExecutor(16) as pool:
        assert sum(map(len, pool.map(agent.read, ["a.txt"] * 32))) == 1


def test_the_peers_state_folder_is_used(repo, agent, monkeypatch, tmp_path):
    repo.write("a.txt", CONFLICT)
    for name in ("one", "two"):
        monkeypatch.setenv("AGENT_SIGNAGE_STATE_DIR", str(tmp_path / name))
        assert [len(agent.read("a.txt")) for _ in range(2)] == [1, 0]


def test_two_signs_at_most_a_way_back_first_and_the_held_one_next_time(repo, agent):
    repo.write("a.py", GENERATED + CONFLICT)
    assert list(agent.announce("echo x > a.py")) == ["overwrites_unsaved", "conflict_markers"]
    assert "On an earlier call: a.py is marked" in agent.read("README.md")["generated_file"]
    assert agent.read("README.md") == {}


def test_a_held_sign_goes_before_new_ones(repo, agent):
    for name in "ab":
        repo.write(name, (GENERATED + CONFLICT).encode() + b"\xff")
    assert list(agent.edit("a")) == ["conflict_markers", "non_utf8_text"]
    assert list(agent.edit("b")) == ["generated_file", "conflict_markers"]


def test_where_the_host_drops_context_the_sign_waits(repo, agent):
    repo.write("a.txt", CONFLICT)
    assert agent.edit("a.txt", deliver=False) == {}
    assert list(agent.signs("after_tool", ToolCall("Edit", "edit", path="a.txt"))) == [
        "conflict_markers"
    ]


def test_a_holdout_never_withholds_a_way_back(repo, agent):
    repo.write("a.txt", CONFLICT)
    said = agent.said("before_tool", ToolCall("Write", "write", path="a.txt"), withhold=bool)
    assert [finding.rule for finding in said.guidance.shown] == ["overwrites_unsaved"]
    assert list(agent.read("a.txt")) == ["conflict_markers"]


def test_asking_first_is_opt_in_and_holds_for_a_retry(repo, agent, monkeypatch):
    repo.write("README.md", "unsaved")
    reset = ToolCall("Bash", "shell", command="git reset --hard")
    assert not agent.said("before_tool", reset, can_ask=True).ask
    monkeypatch.setenv("AFTERWORD_SIGNS_ASK", "1")
    assert not agent.said("before_tool", reset).ask
    assert "discards uncommitted changes" in agent.said("before_tool", reset, can_ask=True).ask


def test_a_hostile_name_stays_one_line_and_one_word(repo, agent):
    name = "a\n\x1b[2J$(touch made) `x` '.txt"
    repo.write(name, CONFLICT)
    said = agent.read(name)
    assert said["conflict_markers"].isprintable()
    assert said.shows("conflict_markers").startswith("1:<<<<<<<")


def test_past_the_deadline_it_is_silent(repo):
    repo.write("a.txt", CONFLICT)
    assert Watcher(repo, seconds=0).read("a.txt") == {}


def test_old_notes_are_swept(repo, agent, home, monkeypatch):
    agent.read("README.md")
    later = time.time() + 31 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    Watcher(repo, "s2").announce("true")
    assert [p.name for p in (home / ".local/state/afterword/signs-1").iterdir()] == ["shared"]


QUIET = """
import sys
sys.path.insert(0, sys.argv[1])
sys.addaudithook(lambda event, _: event == "subprocess.Popen" and print("started a process"))
from afterword.core.clock import Deadline
from afterword.core.moment import Moment, ToolCall
from afterword.core.paths import find_places
from afterword.core.settings import Settings
from afterword.signs.watch import watch
calls = [ToolCall("x", action, path="README.md") for action in ("read", "edit", "write")]
for tool in [*calls, ToolCall("x", "shell", command="git status; cat *.md | grep x; make")]:
    for kind in ("before_tool", "after_tool"):
        moment, places = Moment(kind, cwd=sys.argv[2], tool=tool), find_places(sys.argv[2])
        assert not watch(moment, Settings(places), Deadline(9)).guidance.shown
slow = "re json typing subprocess hashlib pathlib dataclasses functools collections enum"
print(*set(slow.split()) & set(sys.modules), end="")
"""


def test_a_quiet_call_starts_no_git_and_imports_nothing_slow(repo):
    repo.commit("Add", {".gitattributes": "*.png binary\ndist/** linguist-generated\n"})
    local = clone(repo)
    worktree(local).commit("Theirs", {"README.md": "theirs\n"})
    local.git("gc", "-q")
    source = os.path.dirname(sys.modules["afterword"].__path__[0])
    done = subprocess.run(
        [sys.executable, "-S", "-I", "-c", QUIET, source, local.path],
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == ("", "")


def test_a_callers_git_variables_do_not_redirect_a_measurement(repo, agent, monkeypatch, tmp_path):
    other = Repo.create(tmp_path / "other")
    repo.write("README.md", "unsaved")
    monkeypatch.setenv("GIT_DIR", str(other.path / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(other.path))
    assert "discards_changes" in agent.announce("git restore .")
