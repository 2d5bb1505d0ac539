import json
import shutil
import sqlite3
from pathlib import Path

from afterword.core import journal
from afterword.core.paths import find_places
from tests.support.signals import execution, lines, outcome

SAMPLES = Path(__file__).parents[1] / "signals" / "samples"
SCORES = ("--confidence", 3, "--accuracy", 4, "--completeness", 5)


def listed(cli, *flags):
    return cli("signals", "list", "--json", *flags).data


def test_emit_from_flags_a_file_and_standard_input(cli, repo):
    shown = cli("signals", "emit", *SCORES, "--run-id", "a", "--tsg-gap", "Ask ops@example.com.")
    assert "tsg_gap: Ask [email]." in shown.out
    assert shown.out.splitlines()[-1].startswith("Saved the execution signal of run a")
    cli("signals", "emit", repo.write("b.json", json.dumps(execution("b", 5))), "--confidence", 2)
    cli("signals", "emit", stdin=json.dumps(outcome("b", 1)).encode("utf-16"))
    cli("signals", "emit", "--reason", "Stuck.", "--severity", "High", "--blocking")
    by_type = {(s["signal_type"], s["run_id"][:2]): s for s in listed(cli)}
    assert by_type["execution", "b"]["self_assessment"]["confidence"] == 2
    assert by_type["outcome", "b"]["quality_rating"] == 1
    assert listed(cli, "--type", "escalation")[0]["severity"] == "high"
    assert len(by_type) == 4


def test_emit_names_what_is_missing_and_writes_nothing(cli, repo):
    result = cli("signals", "emit", "--confidence", 3, "--json")
    assert result.status == 1
    assert "accuracy" in result.json["error"]
    assert not (repo.path / ".signals").exists()


def test_a_removed_secret_gives_a_reminder_whose_firing_is_logged(cli, repo):
    listed(cli)
    result = cli("signals", "emit", *SCORES, "--what-worked", "Set TOKEN=abc123def", "--json")
    assert len(result.json["reminders"]) == 1
    assert "abc123def" not in result.out
    ((record, _),) = journal.read(journal.files(find_places())[0])
    assert (record["kind"], record["rule"]) == ("firing", "secret_in_signal")


def test_import_names_bad_files_reads_the_rest_and_adds_nothing_twice(cli, repo):
    shutil.copytree(SAMPLES, "deep/er", ignore=shutil.ignore_patterns("expected.json"))
    first = cli("signals", "import", "deep", "--json")
    assert (first.data["added"], first.data["refused"]) == (19, 4)
    assert any("refuse-cut-off.json, line 5" in issue["message"] for issue in first.json["issues"])
    assert cli("signals", "import", "deep", "--json").data["added"] == 0
    assert cli("signals", "import", "deep", "--strict").status == 1
    exported = cli("signals", "list", "--all", "--json").out
    assert cli("signals", "import", "-", "--json", stdin=exported).data["duplicates"] == 19


def test_importing_nothing_readable_fails(cli, repo):
    repo.write("empty.json", "")
    for name, cause in (("absent.json", "No such file"), ("empty.json", "empty")):
        result = cli("signals", "import", name, "--json")
        assert result.status == 1
        assert name in result.json["error"] and cause in result.json["error"]


def test_an_undated_signal_takes_its_commit_date(cli, repo):
    repo.commit("Add", {".signals/note.json": '{"confidence": 3}'}, at=1_780_000_000)
    (signal,) = listed(cli)
    assert signal["timestamp"] == "2026-05-28T20:26:40Z"
    assert signal["inferred"] == ["run_id", "timestamp"]


def test_the_list_is_bounded_to_the_newest_and_says_so(cli, repo):
    repo.write(".signals/log.jsonl", lines(execution(f"r{n}", days_ago=n) for n in range(60)))
    result = cli("signals", "list", "--json")
    assert [signal["run_id"] for signal in result.data] == [f"r{n}" for n in range(50)]
    assert "--all" in result.json["issues"][0]["message"]
    assert len(listed(cli, "--all")) == 60


def test_show_finds_a_run_or_a_signal_and_lists_conversions(cli, repo):
    cli("signals", "import", SAMPLES / "alas-execution.json", SAMPLES / "alas-outcome.json")
    shown = cli("signals", "show", "71f0b9d3").out
    assert "confidence 2, graded 3" in shown
    assert "pr_url was dropped" in shown
    first = listed(cli)[0]
    assert cli("signals", "show", first["signal_id"][:8], "--json").data["signals"] == [first]


def test_a_forgotten_run_leaves_no_trace_and_does_not_come_back(cli, repo, tmp_path):
    private = execution("gone-run", notes={"tsg_gap": "A very private remark."})
    repo.write(".signals/log.jsonl", lines([execution("kept"), private]))
    cli("signals", "emit", stdin=json.dumps(outcome("gone-run", 2)))
    journal.append(
        find_places(), {"kind": "link", "run_id": "hook-run", "signal_run_id": "gone-run"}
    )
    cli("review")
    assert cli("signals", "forget", "gone-run", "--json").data["signals"] == 2
    for path in repo.path.rglob("*"):
        for trace in (b"private remark", b"gone-run", b"hook-run"):
            assert path.is_dir() or trace not in path.read_bytes(), path
    cli("signals", "import", "-", stdin=json.dumps(private))
    assert [signal["run_id"] for signal in listed(cli)] == ["kept"]


def test_forgetting_again_removes_a_file_that_came_after_the_run_was_forgotten(cli, repo):
    cli("signals", "emit", *SCORES, "--run-id", "gone")
    cli("signals", "forget", "gone")
    late = cli("signals", "emit", "--run-id", "gone", "--quality", 2, "--json").data["path"]
    assert cli("signals", "forget", "gone", "--json").data["files"] == 1
    assert not Path(late).exists()


def test_a_session_that_only_the_journal_knows_can_be_forgotten(cli, repo):
    records = ({"kind": "checkpoint", "run_id": name} for name in ("only-talked", "kept"))
    journal.append(find_places(), *records)
    assert cli("signals", "forget", "only-talked", "--json").data["journal_records"] == 1
    held = b"".join(path.read_bytes() for path in repo.path.rglob("*") if path.is_file())
    assert b"kept" in held and b"only-talked" not in held
    assert cli("signals", "forget", "only-talked", "--json").json["code"] == "not_found"


def test_a_checkpoint_holds_the_claim_only_if_it_is_known_to_be_later(cli, repo):
    times = {"tie": ("10:00", "10:00"), "unknown": (None, None), "later": ("10:00", "11:00")}
    for run_id, pair in times.items():
        for subtype, confidence, at in zip(("done", "checkpoint"), (5, 2), pair, strict=True):
            stamp = at and f"2026-01-05T{at}:00Z"
            signal = execution(run_id, confidence, subtype=subtype, timestamp=stamp)
            cli("signals", "import", "-", stdin=json.dumps(signal))
    runs = [cli("signals", "show", run_id, "--json").data["run"] for run_id in times]
    assert [run["scores"]["confidence"] for run in runs] == [5, 5, 2]


def test_a_store_of_a_newer_format_is_refused_untouched(cli, repo):
    listed(cli)
    with sqlite3.connect(".afterword/store.db") as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    connection.close()
    assert cli("signals", "list", "--json").json["code"] == "newer_format"


def test_a_damaged_store_names_its_repair_which_works(cli, repo):
    cli("signals", "emit", *SCORES)
    store = repo.write(".afterword/store.db", b"not a database" * 100)
    assert "Move it aside" in cli("signals", "list", "--json").json["error"]
    store.unlink()
    assert len(listed(cli)) == 1


def test_init_writes_the_contract_keeps_edits_and_its_examples_are_no_signals(cli, repo):
    repo.write("signals/SIGNAL.md", "Ours.")
    assert cli("init").status == 0
    assert Path("signals/SIGNAL.md").read_text() == "Ours."
    assert Path("signals/examples/escalation.json").exists()
    assert "signals emit" in Path(".agents/skills/emit-signal/SKILL.md").read_text()
    assert cli("signals", "import", "signals", "--json").data["read"] == 0


def test_emit_points_out_a_mistyped_note_and_keeps_it(cli, repo):
    notes = {"tsg_gaps": "No word on the lock file.", "what_worked": "Reading it."}
    document = {"patterns": notes, "improvization": "Copied it.", "ticket": "A-1"}
    result = cli("signals", "emit", repo.write("a.json", json.dumps(document)), *SCORES, "--json")
    assert [issue["message"] for issue in result.json["issues"]] == [
        "improvization is kept but not read. Did you mean improvisation?",
        "tsg_gaps is kept but not read. Did you mean tsg_gap?",
    ]
    assert result.data["patterns"] == notes
