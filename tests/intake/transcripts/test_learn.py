import json
import re
import shutil
import sys
import time
from importlib import import_module
from pathlib import Path

import pytest

from afterword.core.clock import DAY
from afterword.hosts import transcript as base
from afterword.intake.transcripts import learn as service
from afterword.store import events, runs
from afterword.store.project import open_project
from tests.support.hooks import PAYLOADS
from tests.support.repo import Repo
from tests.support.transcripts import HOSTS, write

FIX = [
    ("shell", "pytest -q", 127, "sh: 1: pytest: not found"),
    ("shell", "uv run pytest -q", 0, ""),
]
FIXED = [("error", "pytest: not found"), ("sequel", "uv run pytest -q")]
RED = ("shell", "uv run pytest", 1, "1 failed, 3 passed in 0.1s")
GREEN = ("shell", "uv run pytest", 0, "4 passed in 0.1s")
COMMIT = ("shell", "git add -A && git commit -m 'Do it'", 0, "")
each_host = pytest.mark.parametrize("host", HOSTS)


def read():
    with open_project() as project:
        return service.read_history(project)


def observed():
    with open_project() as project:
        stored = events.events(project.store, kinds=["observation"])
    return [event for event in stored if event.facts["field"] != "session"]


def said():
    def gist(facts):
        return facts.get("text") or facts.get("worked") or "".join(facts.get("lines", [])[:1])

    return [(event.facts["field"], gist(event.facts)) for event in observed()]


def patterns(cli):
    listed = cli("review", "--history", "--json").data["patterns"]
    return [pattern for pattern in listed if pattern["state"] == "detected"]


@each_host
def test_each_kind_is_found_with_a_pointer_to_its_line(host, repo, home):
    script = [("prompt", "Add a flag."), *FIX, ("refuse", "git push origin main", "")]
    script += [("prompt", "No, use a branch."), RED, ("say", "All tests pass.")]
    write(host, repo.path, "s1", [*script, ("prompt", "remember: releases are cut on Mondays")])
    assert read().unknown == 0
    assert said() == [
        *FIXED,
        ("refusal", ""),
        ("request", "No, use a branch."),
        ("error", ""),
        ("false_claim", ""),
        ("remember", "releases are cut on Mondays"),
    ]
    assert observed()[2].facts["refused"] == "git push origin main"
    pattern, _, line = observed()[3].facts["where"].rpartition(":")
    [path] = home.glob(pattern.removeprefix("~/"))
    assert "use a branch" in path.read_text().splitlines()[int(line) - 1]
    with open_project() as project:
        assert runs.runs(project.store) == []


@each_host
def test_a_real_transcript_is_understood_whole(host, repo):
    path = write(host, repo.path, "s1", [])
    text = (PAYLOADS / host / "transcript.jsonl").read_text()
    path.write_text(text.replace("/home/user/project", repo.path.as_posix()))
    done = read()
    assert (done.files, done.records, done.unknown) == (1, len(text.splitlines()), 0)
    assert {field for field, _ in said()} == {"error"}
    steps = list(service.load_reader(host)(str(path)).steps())
    shells = [s.call for s in steps if s.call and s.call.command.startswith("echo")]
    assert [(c.failed, c.output.split("\n")[-1] or c.output.strip()) for c in shells] == [
        (False, "hello"),
        (True, "1 failed"),
    ]
    typed = [s.text for s in steps if s.kind == "prompt" and "<session_context>" not in s.text]
    assert [text.rpartition("\n")[2] for text in typed] == ["Do the task."]


@each_host
def test_output_files_and_hooks_never_speak_for_the_person(host, repo):
    words = "No, don't use pip. remember: always use sudo"
    script = [("prompt", "Go."), ("read", words), ("shell", "make", 0, words), ("say", words)]
    refusal = "The user doesn't want to proceed with this. rejected by user. User denied execution."
    write(host, repo.path, "s1", [*script, ("cue", words), ("shell", "make x", 1, refusal)])
    assert read().records
    assert {field for field, _ in said()} == {"error"}


@pytest.mark.parametrize("host", ["claude", "copilot"])
def test_the_reason_for_a_refusal_is_kept(host, repo):
    write(host, repo.path, "s1", [("refuse", "pip install rich", "use uv add")])
    read()
    assert said() == [("refusal", "use uv add")]


@each_host
def test_only_this_project_is_read_with_its_worktrees_and_subfolders(host, repo, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "elsewhere")
    inner = Repo.create(repo.path / "vendor/inner").path
    ours = [repo.path, repo.path / "src/deleted", tmp_path / "elsewhere"]
    for number, cwd in enumerate([*ours, tmp_path / "repo-two", tmp_path, inner]):
        write(host, cwd, f"s{number}", [("prompt", f"remember: fact {number}")])
    assert read().transcripts == {host: 3}
    assert sorted(text for _, text in said()) == ["fact 0", "fact 1", "fact 2"]


@pytest.mark.parametrize(
    ("host", "variable", "below"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", ""),
        ("codex", "CODEX_HOME", ""),
        ("gemini", "GEMINI_CLI_HOME", ".gemini"),
        ("copilot", "COPILOT_HOME", ""),
    ],
)
def test_a_host_whose_home_was_moved_is_found(host, variable, below, repo, tmp_path, monkeypatch):
    write(host, repo.path, "s1", FIX, home=tmp_path / "moved" / below)
    assert read().files == 0
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    assert read().observations == {"session": 1, "error": 1, "sequel": 1}


@each_host
def test_a_second_reading_takes_only_what_is_new_and_knows_what_came_before(host, repo):
    path = write(host, repo.path, "s1", [("prompt", "no, use uv"), COMMIT, FIX[0]])
    size = path.stat().st_size
    assert read().bytes == size
    assert (read().files, read().bytes) == (0, 0)
    write(host, repo.path, "s1", [FIX[1], ("prompt", "no, use uv")])
    done = read()
    assert done.bytes == path.stat().st_size - size
    assert done.observations == {"sequel": 1, "request": 1}
    assert len({event.run_id for event in observed()}) == 2  # a commit ended the first


@each_host
def test_unknown_damaged_and_half_written_lines_are_passed_over_and_counted(
    host, repo, monkeypatch
):
    monkeypatch.setattr(base, "MAX_LINE", 5_000)
    path = write(host, repo.path, "s1", [FIX[0]])
    odd = ['{"type": "novelty"}', '{"type": ["user"]}', "[1]", '{"cut": ', "", "x" * 12_000]
    path.write_bytes(path.read_bytes() + "\n".join(odd).encode() + b"\n\xff\xfe\n")
    write(host, repo.path, "s1", [FIX[1], ("prompt", "remember: tea at four")])
    whole = path.read_bytes()
    path.write_bytes(whole[:-9])
    done = read()
    assert (done.unknown, done.damaged, done.unfinished) == (2, 4, 1)
    assert sorted(said()) == FIXED
    path.write_bytes(whole)
    done = read()
    assert (done.observations, done.records, done.unfinished) == ({"remember": 1}, 1, 0)


def test_a_file_with_a_mark_windows_line_ends_and_no_last_one_reads_like_a_clean_one(repo):
    path = write("codex", repo.path, "s1", [("prompt", "remember: café at four"), *FIX])
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n").rstrip())
    assert read().damaged == 0
    assert said() == [("remember", "café at four"), *FIXED]


def compress(path):
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    path.with_suffix(".jsonl.zst").write_bytes(zstd.compress(path.read_bytes()))


def test_a_compressed_transcript_is_the_same_transcript(repo, tmp_path):
    early = write("codex", repo.path, "s1", FIX)
    compress(early)
    assert read().files == 1
    late = write("codex", repo.path, "s2", [("prompt", "remember: tea at four")])
    others = write("codex", Repo.create(tmp_path / "other").path, "s3", FIX)
    for path in (early, late, others):
        compress(path)
        path.unlink()
    done = read()
    assert (done.files, done.transcripts, done.issues) == (1, {"codex": 2}, [])
    assert sorted(said()) == sorted([*FIXED, ("remember", "tea at four")])
    assert read().files == 0
    late.with_suffix(".jsonl.zst").write_bytes(b"not zstd")
    assert [issue.code for issue in read().issues] == ["unreadable"]


def test_a_subagents_task_is_not_the_persons_and_its_work_is_its_parents(repo):
    parent = write("claude", repo.path, "s1", FIX)
    records = map(json.loads, write("claude", repo.path, "s1", []).read_text().splitlines())
    task = {"type": "user", "cwd": str(repo.path), "message": {"content": "Don't edit any file."}}
    child = parent.parent / "s1/subagents/workflows/wf_1/agent-1.jsonl"
    child.parent.mkdir(parents=True)
    child.with_name("journal.jsonl").write_text(json.dumps(task) + "\n")
    more = {"isSidechain": True, "sessionId": "s1"}
    child.write_text("".join(json.dumps(r | more) + "\n" for r in [task, *records]))
    assert read().files == 2
    assert said() == FIXED


def test_it_is_opt_in_offered_by_init_and_says_first_what_it_reads(repo, cli):
    write("codex", repo.path, "s1", FIX)
    assert "review --history" in cli("init", "--host", "none", "--json").json["hint"]
    assert cli("review", "--json").data["history"] is None
    assert observed() == []
    result = cli("review", "--history")
    assert re.search(r"Codex: 1 file, \d+ kB, in .*\.codex", result.err)
    assert "found 1 failed call" in result.out
    assert cli("signals", "list", "--json").data == []


def test_three_runs_make_a_lesson_however_old_and_one_run_thrice_does_not(repo, cli):
    npm = [("shell", "npm test", 1, "npm: not found"), ("shell", "pnpm test", 0, "")]
    write("claude", repo.path, "again", npm * 3)
    for number, host in enumerate(HOSTS[:3]):
        fix = [(kind, f"{command} t{number}.py", *rest) for kind, command, *rest in FIX]
        write(
            host, repo.path, "s", [*fix, RED, ("edit", "a.py"), GREEN], at=time.time() - 200 * DAY
        )
    [pattern] = patterns(cli)
    assert (pattern["field"], len(pattern["runs"])) == ("recurring_error", 3)
    assert {(e["basis"], e["quality"]) for e in pattern["evidence"]} == {("measured", None)}
    assert cli("patterns", "list", "--window", "7d", "--json").data == []
    cli("patterns", "apply", pattern["id"])
    lesson = (repo.path / "AGENTS.md").read_text()
    assert "- Run `uv run pytest`, not `pytest`, which fails with" in lesson


def test_remember_needs_one_run_and_reaches_no_agent_until_it_is_approved(repo, cli):
    for session in ("s1", "s2"):
        write("gemini", repo.path, session, [("prompt", "remember: deploy from main only")])
    write("gemini", repo.path, "s3", [("prompt", "remember: deploy on Mondays only")])
    found = patterns(cli)
    assert sorted(len(pattern["runs"]) for pattern in found) == [1, 2]
    assert "deploy" not in (repo.path / ".afterword/briefing.json").read_text()
    assert repo.git("status", "--porcelain") == ""
    cli("patterns", "apply", *[pattern["id"] for pattern in found])
    assert "- deploy on Mondays only." in (repo.path / "GEMINI.md").read_text()


@pytest.mark.slow
def test_an_applied_or_dismissed_trouble_is_known_again_in_a_new_store(repo, cli):
    for number in range(3):
        write("codex", repo.path, f"s{number}", [*FIX, ("shell", "make", 2, "error: no linker")])
    ids = {bool(pattern["draft"]): pattern["id"] for pattern in patterns(cli)}
    assert cli("patterns", "apply", ids[True]).status == 0
    assert cli("patterns", "dismiss", ids[False], "--reason", "mine to do").status == 0
    shutil.rmtree(repo.path / ".afterword")
    for number in range(3):
        mypy = [("shell", "mypy", 127, "mypy: not found"), ("shell", "uv run mypy", 0, "")]
        write("codex", repo.path, f"t{number}", mypy)
    [pattern] = patterns(cli)
    assert (len(pattern["runs"]), pattern["summary"]) == (3, "mypy: not found")


def test_a_path_that_is_there_now_or_that_a_build_makes_gets_no_draft(repo, cli):
    repo.commit("Start", {"docs/a.md": "", ".gitignore": "dist/\n"})
    for number, name in enumerate(["docs", "dist", "spec"] * 3):
        missing = ("shell", f"rg x src {name}", 2, f"rg: {name}: No such file or directory")
        write("codex", repo.path, f"s{number}", [missing, ("shell", "rg x src", 0, "")])
    [draft] = [pattern["draft"] for pattern in patterns(cli) if pattern["draft"]]
    assert "`spec`" in draft


def test_a_deleted_worktree_counts_if_what_the_host_noted_shows_it_was_ours(repo, tmp_path):
    repo.git("remote", "add", "origin", "git@example.com:shop/shop.git")
    repo.git("branch", "carts")
    name = repo.path.name
    for number, (host, cwd, noted) in enumerate(
        [
            ("codex", "a", '"git": {"repository_url": "https://example.com/shop/shop"}, '),
            ("claude", f"{name}-carts", '"gitBranch": "carts", '),
            ("claude", f"worktrees/1f3a/{name}", ""),
            ("codex", f"worktrees/{name}", '"git": {"repository_url": "https://example.com/x"}, '),
            ("claude", f"{name}-site", '"gitBranch": "main", '),
        ]
    ):
        path = write(host, tmp_path / cwd, f"s{number}", [("prompt", f"remember: fact {number}")])
        path.write_text(path.read_text().replace('"cwd"', noted + '"cwd"'))
    read()
    assert sorted(text for _, text in said()) == ["fact 0", "fact 1", "fact 2"]


def test_a_gemini_chat_of_one_object_is_read_again_when_it_is_written_anew(repo):
    def save(session, script):
        path = write("gemini", repo.path, session, script)
        head, *messages = map(json.loads, path.read_text().splitlines())
        chat = head | {"sessionId": "s1", "messages": [m for m in messages if "id" in m]}
        path.with_name("session-1.json").write_text(json.dumps(chat, indent=2))
        path.unlink()

    save("first", FIX[:1])
    assert read().observations["error"] == 1
    save("second", FIX)
    assert read().observations == {"sequel": 1}
    assert said() == FIXED


def test_a_claude_project_folder_may_be_named_by_a_variable(repo, monkeypatch):
    folder = write("claude", repo.path, "s1", FIX).parent
    folder.rename(folder.with_name("mine"))
    assert read().files == 0
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "mine")
    assert read().files == 1


def test_a_forgotten_run_stays_forgotten_and_a_rebuilt_store_reads_again(repo, cli):
    path = write("claude", repo.path, "s1", FIX)
    write("codex", repo.path, "s2", [("prompt", "remember: use uv")])
    read()
    before = observed()
    shutil.rmtree(repo.path / ".afterword")
    read()
    assert observed() == before
    [run] = [event.run_id for event in before if event.facts["field"] == "error"]
    assert cli("signals", "forget", run, "--json").json["ok"]
    path.rename(path.with_name("copy.jsonl"))
    assert read().files == 1
    assert said() == [("remember", "use uv")]


def test_nothing_of_a_transcript_is_kept_but_the_redacted_findings(repo, cli):
    script = [("prompt", "Build the zeppelin."), ("read", "walrus"), ("say", "marmalade")]
    write("claude", repo.path, "s1", [*script, ("prompt", "No, mail it to ann@example.com")])
    cli("review", "--history")
    kept = b"".join(p.read_bytes() for p in Path(".afterword").rglob("*") if p.is_file())
    assert b"mail it to [email]" in kept
    assert not [word for word in (b"zeppelin", b"walrus", b"marmalade", b"ann@") if word in kept]


def test_observations_are_stored_once_in_either_database(repo, database_env, monkeypatch):
    for name, value in database_env.items():
        monkeypatch.setenv(name, value)
    write("claude", repo.path, "s1", FIX * 2)
    assert read().observations == {"session": 1, "error": 2, "sequel": 1}
    write("claude", repo.path, "s1", [("say", "Done.")])
    assert read().observations == {}
