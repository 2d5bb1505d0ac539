import json
import shutil
from pathlib import Path

import pytest

from tests.support.notes import PROXY, UNRELATED, report

SKILL = {
    ".claude/skills/build/SKILL.md": "---\nname: build\ndescription: Build it.\n---\n# Build\n"
}
DISMISSED = Path("signals/dismissed.toml")


@pytest.fixture
def listed(cli, repo):
    return lambda *flags: cli("patterns", "list", "--json", *flags).data


def briefing(cli):
    assert cli("review").status == 0
    return json.loads(Path(".afterword/briefing.json").read_text())["items"]


def new_machine():
    shutil.rmtree(".afterword")
    shutil.rmtree(".signals", ignore_errors=True)


def test_three_runs_with_one_trouble_are_a_pattern_and_offline_is_said(cli, repo):
    runs = report(*PROXY[:3])
    report(*UNRELATED)
    reply = cli("patterns", "list", "--json").json
    [found] = reply["data"]
    assert (found["runs"], found["severity"], found["state"]) == (runs, "MEDIUM", "detected")
    assert "compared by their words" in reply["issues"][0]["message"]


def test_one_run_counts_once_and_never_reaches_the_briefing(cli, listed):
    report(*PROXY, run_id="one")
    report({"tsg_gap": UNRELATED[0], "recurring_pattern": UNRELATED[0]})
    assert listed("--min-runs", "2") == briefing(cli) == []


def test_what_worked_and_empty_notes_form_no_pattern(listed):
    report(*PROXY, field="what_worked")
    report(*["None blocking."] * 4)
    assert listed("--min-runs", "1") == []


def test_each_trouble_of_a_long_note_counts(listed):
    tail = "Separately, the staging database refuses every connection after the nightly restore."
    runs = report(*(f"{note}. {tail}" for note in PROXY[:3]))
    assert [found["runs"] for found in listed()] == [runs, runs]


@pytest.mark.slow
def test_a_pattern_keeps_its_id_and_is_announced_once(cli, listed):
    report(*PROXY[:2])
    [short] = listed()
    assert short["state"] == "watching"
    for note in PROXY[2:]:
        report(note, days_ago=5)
        assert [found["id"] for found in listed()] == [short["id"]]
    assert (
        "partnership" not in cli("signals", "list", "--all", "--json").out
    )  # a listing emits none
    for _ in range(2):
        cli("review")
    signals = cli("signals", "list", "--all", "--json").data
    [told] = [signal for signal in signals if signal["signal_type"] == "partnership"]
    assert told["registry_entry_id"] == short["id"]
    assert told["recommendations"][0]["validation_status"] == "self_report_only"


def test_the_window_stretches_for_a_weekly_trouble_unless_one_is_given(cli, listed):
    for week, note in enumerate(PROXY[:3]):
        report(note, days_ago=1 + 7 * week)
    assert listed("--window", "7d") == []
    assert "stretched" in cli("patterns", "list").out
    assert len(listed()[0]["runs"]) == 3


def test_old_runs_are_pointed_out_and_all_takes_them_in(cli, listed):
    report(*PROXY, days_ago=200)
    assert "takes in 4 older runs" in cli("patterns", "list").out
    assert (listed(), len(listed("--all"))) == ([], 1)


def test_show_takes_a_prefix_and_keeps_an_agents_text_inert(cli, listed):
    report(*(f"{note} \x1b[2J" for note in PROXY))
    [found] = listed()
    shown = cli("patterns", "show", found["id"][2:6]).out
    assert all(note in shown for note in PROXY) and "\x1b" not in shown
    assert cli("patterns", "show", "p-zz", "--json").json["code"] == "not_found"
    seen = cli("patterns", "show", found["id"], "--acknowledge", "--json").data
    assert seen["state"] == listed()[0]["state"] == "acknowledged"


@pytest.mark.slow
def test_a_dismissed_pattern_takes_new_notes_and_stays_quiet_until_reopened(cli, listed):
    report(*PROXY[:3])
    [item] = briefing(cli)
    assert cli("patterns", "dismiss", item["id"], "--reason", 'By "design"').status == 0
    assert json.loads(Path(".afterword/briefing.json").read_text())["items"] == []
    assert not cli("patterns", "dismiss", item["id"], "--json").data["changed"]
    report(PROXY[3])
    assert listed() == []
    assert [(p["state"], len(p["runs"])) for p in listed("--all")] == [("wont-fix", 4)]
    cli("patterns", "dismiss", item["id"], "--undo")
    assert [(p["id"], p["state"]) for p in listed()] == [(item["id"], "detected")]


def test_a_dismissal_holds_on_a_machine_that_has_only_new_wordings(cli, listed):
    report(*PROXY[:3])
    [found] = listed()
    cli("patterns", "dismiss", found["id"])
    new_machine()
    assert [p["id"] for p in listed("--all")] == [found["id"]]
    report(*(f"{note} on the {place}" for note, place in zip(PROXY, "xyz", strict=False)))
    assert [(p["id"], p["state"], len(p["runs"])) for p in listed("--all")] == [
        (found["id"], "wont-fix", 3)
    ]


@pytest.mark.slow
def test_the_registry_follows_a_lesson_and_is_rebuilt_from_it(cli, repo, listed):
    repo.commit("Add a skill", SKILL)
    report(*PROXY[:3])
    [proposal] = cli("patterns", "propose", "--json").data
    name = proposal["pattern_id"]
    new_machine()
    assert [(p["id"], p["state"]) for p in listed()] == [(name, "in-progress")]
    repo.git("merge", "-q", proposal["branch"])
    new_machine()
    report(*(f"{note} again today" for note in PROXY[1:]))
    assert [(p["id"], p["state"], len(p["runs"])) for p in listed()] == [(name, "verifying", 3)]
    assert [(item["id"], item["kind"]) for item in briefing(cli)] == [(name, "lesson")]


@pytest.mark.slow
def test_a_note_that_is_taken_out_stays_out_until_it_is_put_back(cli, listed):
    runs = report(*PROXY)
    [found] = listed()
    [note] = cli("patterns", "dismiss", found["id"], "--run", runs[0], "--json").data["notes"]
    assert [(p["id"], p["runs"]) for p in listed()] == [(found["id"], runs[1:])]
    shutil.rmtree(".afterword")
    assert listed()[0]["runs"] == runs[1:]
    cli("patterns", "dismiss", found["id"], "--note", note, "--undo")
    assert listed()[0]["runs"] == runs


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_dismissals_file_keeps_what_people_wrote_in_it(cli, repo, listed, encoding):
    saved = '# Ours, café\r\n[[pattern]]\r\nid = "p-00000000"\r\n'.encode(encoding)
    repo.write(DISMISSED, saved)
    report(*PROXY)
    name = listed()[0]["id"]
    cli("patterns", "dismiss", name)
    assert listed() == [] and DISMISSED.read_bytes().startswith(saved)
    cli("patterns", "dismiss", name, "--undo")
    assert DISMISSED.read_bytes() == saved


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<<<<<<< HEAD\n", "line 1"),
        ("[[pattern]]\nreason = 'x'\n", "number 1 has no `id`"),
        ("[[patterns]]\nid = 'p-1'\n", "neither"),
        ("format = 2\n", "has format 2"),
    ],
)
def test_a_dismissals_file_that_cannot_be_read_is_named_with_its_cause(cli, repo, text, cause):
    repo.write(DISMISSED, text)
    failed = cli("patterns", "list")
    assert failed.status == 1 and "dismissed.toml" in failed.err and cause in failed.err


def test_a_forgotten_runs_note_is_left_nowhere(cli, listed):
    [gone] = report("The corporate proxy blocks npm install for zebra", field="recurring_pattern")
    report(PROXY[1], field="recurring_pattern", days_ago=0.5)
    assert "zebra" in listed()[0]["summary"] and briefing(cli)
    assert cli("signals", "forget", gone).status == 0
    files = [path for path in Path().glob(".[as]*/**/*") if path.is_file()]
    assert [path for path in files if b"zebra" in path.read_bytes()] == []


def test_a_skill_in_poor_health_is_shown_but_is_no_pattern(cli, listed):
    report(*[{}] * 6, confidence=2)
    assert "CRITICAL" in cli("patterns", "list").out
    assert listed() == []
