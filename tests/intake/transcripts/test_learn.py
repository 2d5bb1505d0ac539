import json
import re
import shutil
import time
from pathlib import Path

import pytest
import zstandard

from afterword.core.clock import DAY
from afterword.hosts import transcript as base
from afterword.intake.transcripts import learn as service
from afterword.store import runs
from afterword.store.project import open_project
from tests.support.embeddings import real_model  # noqa: F401
from tests.support.hooks import PAYLOADS
from tests.support.repo import Repo
from tests.support.signals import execution, lines
from tests.support.transcripts import HOSTS, write

FIX = [
    ("shell", "pytest -q", 127, "sh: 1: pytest: not found"),
    ("shell", "uv run pytest -q", 0, ""),
]
FIXED = "`pytest -q` failed (pytest: not found). What worked: `uv run pytest -q`."
RED = ("shell", "uv run pytest", 1, "1 failed, 3 passed in 0.1s")
GREEN = ("shell", "uv run pytest", 0, "4 passed in 0.1s")
COMMIT = ("shell", "git add -A && git commit -m 'Do it'", 0, "")
each_host = pytest.mark.parametrize("host", HOSTS)


def read():
    with open_project() as project:
        return service.read_history(project)


def notes():
    with open_project() as project:
        return runs.notes(project.store)


def said():
    return [(note.field, note.text) for note in notes()]


def patterns(cli):
    listed = cli("review", "--history", "--json").data["patterns"]
    return [pattern for pattern in listed if pattern["state"] == "detected"]


@each_host
def test_each_kind_is_found_with_its_basis_and_a_pointer_to_its_line(host, repo, home):
    script = [("prompt", "Add a flag."), *FIX, ("refuse", "git push origin main", "")]
    script += [("prompt", "No, use a branch."), RED, ("say", "All tests pass.")]
    write(host, repo.path, "s1", [*script, ("prompt", "remember: releases are cut on Mondays")])
    assert read().unknown == 0
    assert [(note.field, note.basis) for note in notes()] == [
        ("fixed_command", "measured"),
        ("refused_call", "measured"),
        ("correction", "heuristic"),
        ("false_claim", "measured"),
        ("remember", "measured"),
    ]
    assert notes()[0].text == FIXED
    assert notes()[1].text == "The person refused `git push origin main`."
    pattern, _, line = notes()[2].pointer.rpartition(":")
    [path] = home.glob(pattern.removeprefix("~/"))
    assert "use a branch" in path.read_text().splitlines()[int(line) - 1]
    with open_project() as project:
        assert runs.runs(project.store) == []


@each_host
def test_a_real_transcript_is_understood_whole_and_teaches_nothing(host, repo):
    path = write(host, repo.path, "s1", [])
    text = (PAYLOADS / host / "transcript.jsonl").read_text()
    path.write_text(text.replace("/home/user/project", repo.path.as_posix()))
    done = read()
    assert (done.files, done.records, done.unknown) == (1, len(text.splitlines()), 0)
    assert notes() == []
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
    assert said() == []


@pytest.mark.parametrize("host", ["claude", "copilot"])
def test_the_reason_for_a_refusal_is_kept(host, repo):
    write(host, repo.path, "s1", [("refuse", "pip install rich", "use uv add")])
    read()
    assert said() == [
        ("refused_call", "The person refused `pip install rich`. They said: use uv add")
    ]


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
    assert read().observations == {"fixed_command": 1}


@each_host
def test_a_second_reading_takes_only_what_is_new_and_knows_what_came_before(host, repo):
    path = write(host, repo.path, "s1", [("prompt", "no, use uv"), COMMIT, FIX[0]])
    size = path.stat().st_size
    assert read().bytes == size
    assert (read().files, read().bytes) == (0, 0)
    write(host, repo.path, "s1", [FIX[1], ("prompt", "no, use uv")])
    done = read()
    assert done.bytes == path.stat().st_size - size
    assert done.observations == {"fixed_command": 1, "correction": 1}
    assert len({note.run_id for note in notes()}) == 2  # a commit ended the first


def test_a_claim_is_not_held_against_a_part_of_the_log_that_was_not_read(repo, monkeypatch):
    monkeypatch.setattr(service, "LOOK_BACK", 10)
    write("claude", repo.path, "s1", [GREEN, ("say", "Done.")])
    read()
    write("claude", repo.path, "s1", [("shell", "make", 0, ""), ("say", "All tests pass.")])
    assert read().observations == {}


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
    assert said() == [("fixed_command", FIXED)]
    path.write_bytes(whole)
    done = read()
    assert (done.observations, done.records, done.unfinished) == ({"remember": 1}, 1, 0)


def test_a_file_with_a_mark_windows_line_ends_and_no_last_one_reads_like_a_clean_one(repo):
    path = write("codex", repo.path, "s1", [("prompt", "remember: café at four"), *FIX])
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n").rstrip())
    assert read().damaged == 0
    assert said() == [("remember", "café at four"), ("fixed_command", FIXED)]


def compress(path):
    path.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(path.read_bytes()))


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
    assert sorted(said()) == [("fixed_command", FIXED), ("remember", "tea at four")]
    assert read().files == 0
    late.with_suffix(".jsonl.zst").write_bytes(b"not zstd")
    assert [issue.code for issue in read().issues] == ["unreadable"]


def test_a_subagents_task_is_not_the_persons_and_its_work_is_its_parents(repo):
    parent = write("claude", repo.path, "s1", FIX)
    records = map(json.loads, write("claude", repo.path, "s1", []).read_text().splitlines())
    task = {"type": "user", "cwd": str(repo.path), "message": {"content": "Don't edit any file."}}
    child = parent.parent / "s1/subagents/agent-1.jsonl"
    child.parent.mkdir(parents=True)
    more = {"isSidechain": True, "sessionId": "s1"}
    child.write_text("".join(json.dumps(r | more) + "\n" for r in [task, *records]))
    assert read().files == 2
    assert said() == [("fixed_command", FIXED)]


def test_it_is_opt_in_offered_by_init_and_says_first_what_it_reads(repo, cli):
    write("codex", repo.path, "s1", FIX)
    assert "review --history" in cli("init", "--host", "none", "--json").json["hint"]
    assert cli("review", "--json").data["history"] is None
    assert notes() == []
    result = cli("review", "--history")
    assert re.search(r"Codex: 1 file, \d+ kB, in .*\.codex", result.err)
    assert "found 1 fixed command" in result.out
    assert cli("signals", "list", "--json").data == []


def test_three_runs_make_a_lesson_however_old_and_one_run_thrice_does_not(repo, cli):
    npm = [("shell", "npm test", 1, "not found"), ("shell", "pnpm test", 0, "")]
    write("claude", repo.path, "again", npm * 3)
    for number, host in enumerate(HOSTS[:3]):
        fix = [(kind, f"{command} t{number}.py", *rest) for kind, command, *rest in FIX]
        write(
            host, repo.path, "s", [*fix, RED, ("edit", "a.py"), GREEN], at=time.time() - 200 * DAY
        )
    [pattern] = patterns(cli)
    assert (pattern["field"], len(pattern["runs"])) == ("fixed_command", 3)
    assert {(e["basis"], e["quality"]) for e in pattern["evidence"]} == {("measured", None)}
    assert cli("patterns", "list", "--window", "7d", "--json").data == []
    cli("patterns", "apply", pattern["id"])
    lesson = (repo.path / "AGENTS.md").read_text()
    assert "observed in 3 runs: `pytest -q t0.py` failed" in lesson
    assert "What worked: `uv run pytest -q t0.py`." in lesson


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


def test_an_applied_or_dismissed_trouble_is_known_again_in_a_new_store(repo, cli):
    for number in range(3):
        write("codex", repo.path, f"s{number}", [*FIX, ("refuse", "git push", "")])
    ids = {pattern["field"]: pattern["id"] for pattern in patterns(cli)}
    assert cli("patterns", "apply", ids["fixed_command"]).status == 0
    assert cli("patterns", "dismiss", ids["refused_call"], "--reason", "mine to do").status == 0
    shutil.rmtree(repo.path / ".afterword")
    for number in range(3):
        mypy = [(kind, command.replace("pytest", "mypy"), *rest) for kind, command, *rest in FIX]
        write("codex", repo.path, f"t{number}", mypy)
    [pattern] = patterns(cli)
    assert (len(pattern["runs"]), pattern["summary"][:5]) == (3, "`mypy")


def test_a_correction_that_names_nothing_is_no_lesson(repo, cli):
    for number in range(3):
        write("claude", repo.path, f"s{number}", [("prompt", "No, that's not what I asked for.")])
    assert patterns(cli) == []
    assert len(notes()) == 3


@pytest.mark.usefixtures("real_model")
def test_rewordings_meet_and_notes_join_observations_but_lookalikes_stay_apart(repo, cli):
    uv = ["no, use uv", "Stop using pip, this project uses uv.", "Use uv instead of pip."]
    others = ["no, use tabs", "no, use pnpm", "No, use the staging bucket.", "Don't push to main."]
    others += ["Don't edit the tests", "You forgot to run the tests", "Don't mock the db in tests"]
    for number, words in enumerate(uv + others):
        write("claude", repo.path, f"s{number}", [("prompt", words)])
    for number, tool in enumerate(["mypy", "ruff", "alembic", "alembic"]):
        script = [("shell", f"{tool} check", 127, f"{tool}: command not found")]
        write(
            "codex",
            repo.path,
            f"t{number}",
            [*script, ("shell", f"poetry run {tool} check", 0, "")],
        )
    gap = "The docs don't say that alembic is not on the PATH and has to be run through poetry."
    repo.write(".signals/a.jsonl", lines([execution("r1", notes={"tsg_gap": gap})]))
    by_size = {tuple(sorted(e["field"] for e in p["evidence"])): p for p in patterns(cli)}
    assert set(by_size) == {("correction",) * 3, ("fixed_command", "fixed_command", "tsg_gap")}
    assert {e["text"] for e in by_size[("correction",) * 3]["evidence"]} == set(uv)


@pytest.mark.usefixtures("real_model")
@pytest.mark.parametrize(
    ("note", "joins"),
    [
        ("I claimed that the tests pass although the last test run had failed.", True),
        ("The tests fail when run in parallel, and pass one at a time.", False),
        ("The last test run failed because the agent has no Docker.", False),
    ],
)
def test_a_contradicted_claim_takes_in_notes_on_claims_but_not_all_on_tests(repo, cli, note, joins):
    write("claude", repo.path, "s1", [("prompt", "Fix it."), RED, ("say", "All tests pass.")])
    repo.write(".signals/a.jsonl", lines([execution("r1", notes={"tsg_gap": note})]))
    read()
    found = cli("patterns", "list", "--min-runs", "1", "--json").data
    assert [len(pattern["runs"]) for pattern in found] == ([2] if joins else [1, 1])


def test_a_forgotten_run_stays_forgotten_and_a_rebuilt_store_reads_again(repo, cli):
    path = write("claude", repo.path, "s1", FIX)
    write("codex", repo.path, "s2", [("prompt", "no, use uv")])
    read()
    before = notes()
    shutil.rmtree(repo.path / ".afterword")
    read()
    assert notes() == before
    [run] = [note.run_id for note in before if note.field == "fixed_command"]
    assert cli("signals", "forget", run, "--json").json["ok"]
    path.rename(path.with_name("copy.jsonl"))
    assert read().files == 1
    assert said() == [("correction", "no, use uv")]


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
    assert read().observations == {"fixed_command": 1}
    assert said() == [("fixed_command", FIXED)]
