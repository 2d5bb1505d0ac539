import shlex
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from afterword.core import journal
from afterword.core.clock import DAY
from afterword.core.paths import find_places
from afterword.intake.collect import collect
from afterword.learning.outcomes.grade import grade
from afterword.signals.writer import compose
from afterword.store import identities, runs, signals
from afterword.store.project import open_project
from tests.support.fingerprints import line_changes
from tests.support.repo import Repo

NOW = time.time()
CLAUDE = "Co-Authored-By: Claude Opus 4.5 <noreply@anthropic.com>"
BY_RUN = "Add the feature\n\nRun-Id: r1"


def ago(days):
    return NOW - days * DAY


def code(changed=0, name="value", size=10):
    return "".join(f"{'other' if n < changed else name}_{n} = {n}\n" for n in range(size))


def graded(start=None, **options):
    with open_project(start) as project:
        collect(project)
        return grade(project, **options)


def only(**options):
    (found,) = graded(**options).grades
    return found


def stored_quality(run_id="r1"):
    with open_project() as project:
        return runs.runs(project.store, run_ids=[run_id])[0].quality


def record(*records):
    assert journal.append(find_places(), *({"run_id": "r1", "at": ago(21), **r} for r in records))


def change(path, before, after):
    added, removed = line_changes(before.encode(), after.encode())
    return {"kind": "change", "path": path, "added": added, "removed": removed}


def branch_with_work(repo):
    repo.git("switch", "-qc", "topic")
    repo.commit(BY_RUN, {"a.py": code(size=5)}, at=ago(20))
    repo.commit("Finish it\n\nRun-Id: r1", {"a.py": code()}, at=ago(19.9))
    repo.git("switch", "-q", "main")
    repo.commit("Meanwhile", {"b.py": "b = 1\n"}, at=ago(19))


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        (0, ("kept", 5, "none")),
        (2, ("kept", 4, "minimal")),
        (3, ("reworked", 2, "moderate")),
        (5, ("reworked", 2, "moderate")),
        (6, ("reworked", 2, "significant")),
        (10, ("reworked", 2, "significant")),
    ],
)
def test_the_share_of_lines_reworked_sets_the_grade(repo, changed, expected):
    repo.commit(BY_RUN, {"a.py": code()}, at=ago(20))
    edit = repo.commit("Edit", {"a.py": code(changed)}, at=ago(19))
    found = only()
    assert (found.fate, found.quality, found.effort) == expected
    assert (found.lines, found.reworked_lines) == (10, changed)
    assert found.by == ((edit,) if changed else ())
    assert stored_quality() == expected[1]


def test_the_check_command_shows_the_work_and_the_edit(repo):
    repo.commit(BY_RUN, {"it's a file.py": code()}, at=ago(20))
    repo.commit("Edit", {"it's a file.py": code(4)}, at=ago(19))
    shown = subprocess.check_output(shlex.split(only().check), text=True)
    assert "+value_0 = 0" in shown and "-value_0 = 0" in shown


def test_a_rename_a_move_and_a_reindent_are_no_edit_but_are_followed(repo):
    repo.commit(BY_RUN, {"a.py": code()}, at=ago(20))
    repo.commit("Rename", {"a.py": None, 'dé "b".py': code()}, at=ago(19))
    indented = "".join(f"    {line}\r\n" for line in reversed(code().splitlines()))
    repo.commit("Move", {'dé "b".py': "", "c.py": "if x:\n" + indented}, at=ago(18))
    assert only().quality == 5
    repo.commit("Edit", {"c.py": code(4)}, at=ago(17))
    assert only().reworked_lines == 4


def test_deleting_an_equal_line_of_someone_elses_is_no_edit(repo):
    repo.commit("Old", {"a.c": "old() {\n}\n// end\n"}, at=ago(21))
    repo.commit(BY_RUN, {"a.c": "old() {\n}\n// end\nnew() {\n}\n"}, at=ago(20))
    repo.commit("Drop old", {"a.c": "// end\nnew() {\n}\n"}, at=ago(19))
    assert only().quality == 5


def test_a_runs_own_later_commit_and_a_much_later_edit_are_not_rework(repo):
    repo.commit(BY_RUN, {"a.py": code(8)}, at=ago(90))
    repo.commit("Polish\n\nRun-Id: r1", {"a.py": code()}, at=ago(89))
    repo.commit("Rewrite", {"a.py": code(10)}, at=ago(20))
    assert (only().quality, len(only().commits)) == (5, 2)


@pytest.mark.parametrize("way", ["merge", "squash", "squash with the trailer", "rebase"])
def test_a_merge_a_squash_and_a_rebase_are_no_edit(repo, way):
    branch_with_work(repo)
    assert (graded().grades, graded().not_landed) == ((), 1)
    if way == "merge":
        repo.git("merge", "-q", "--no-edit", "topic", at=ago(18))
    elif way == "rebase":
        repo.git("cherry-pick", "main..topic", at=ago(18))
    else:
        repo.git("merge", "-q", "--squash", "topic")
        repo.git("commit", "-qm", BY_RUN if "trailer" in way else f"Squash\n\n{CLAUDE}", at=ago(18))
    assert (only().run_id, only().quality, only().lines) == ("r1", 5, 10)
    assert graded().other.commits == 1


@pytest.mark.parametrize("reviewed", [code(4), code(size=14)], ids=["changed", "added"])
@pytest.mark.parametrize("squash", [True, False])
def test_an_edit_before_the_merge_is_rework(repo, squash, reviewed):
    branch_with_work(repo)
    repo.git("switch", "-q", "topic")
    edit = repo.commit("Review", {"a.py": reviewed}, at=ago(18))
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash" if squash else "--no-commit", "topic")
    repo.git("commit", "-qm", "Land", at=ago(17))
    assert (only().fate, only().reworked_lines) == ("reworked", 4)
    assert only().by == (() if squash else (edit,))


@pytest.mark.parametrize("trailer", ["", "\n\nRun-Id: r2"], ids=["a person's", "another run's"])
def test_work_that_a_run_shares_a_branch_with_is_not_its_rework(repo, trailer):
    repo.git("switch", "-qc", "topic")
    steps = ["Other work" + trailer, BY_RUN]
    for number, message in enumerate(reversed(steps) if trailer else steps, 1):
        repo.commit(message, {"a.py": code(size=5 * number)}, at=ago(20 - number))
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "topic", at=ago(17))
    assert {found.quality for found in graded().grades} == {5}


@pytest.mark.parametrize("message", [BY_RUN, f"Squash\n\n{CLAUDE}"])
def test_deleting_a_squashed_branch_changes_no_grade_and_hides_no_revert(repo, message):
    branch_with_work(repo)
    squash = repo.commit(message, {"a.py": code(4)}, at=ago(18))
    assert (only().run_id, only().quality) == ("r1", 2)
    repo.git("branch", "-qD", "topic")
    assert (graded().added, only().run_id, only().quality) == (0, "r1", 2)
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    shutil.rmtree(".afterword/cache")
    assert (graded().added, only().run_id, only().quality) == (0, "r1", 2)
    repo.git("revert", "--no-edit", squash)
    assert (graded().added, stored_quality()) == (1, 1)


def test_a_merge_from_the_base_is_no_edit(repo):
    branch_with_work(repo)
    repo.git("switch", "-q", "topic")
    repo.git("merge", "-q", "--no-edit", "main", at=ago(18))
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "topic", at=ago(17))
    assert only().quality == 5


def test_a_reverted_merge_reverts_its_runs(repo):
    branch_with_work(repo)
    repo.git("merge", "-q", "--no-edit", "topic", at=ago(18))
    repo.git("revert", "--no-edit", "-m1", "HEAD", at=ago(17))
    assert only().fate == "reverted"


def test_a_later_revert_adds_an_outcome_and_regrading_adds_none(repo):
    work = repo.commit(BY_RUN, {"a.py": code()}, at=ago(90))
    assert (graded().added, graded().added, stored_quality()) == (1, 0, 5)
    repo.commit("Unrelated", {"b.py": "b = 1\n"}, at=ago(10))
    shutil.rmtree(".afterword/cache")
    assert graded().added == 0
    repo.git("revert", "--no-edit", work)
    assert (graded().added, graded().added, stored_quality()) == (1, 0, 1)
    repo.git("revert", "--no-edit", "HEAD")
    assert (graded().added, stored_quality()) == (1, 5)
    with open_project() as project:
        outcomes, _ = signals.find(project.store, types=["outcome"])
    assert [s.get("evidence", "fate") for s in outcomes] == ["kept", "reverted", "kept"]
    assert "proxy" in outcomes[0].get("evidence", "caveat")
    assert outcomes[0].get("evidence", "commits") == [work]


@pytest.mark.slow
def test_a_revert_by_hand_is_known_by_its_content(repo):
    repo.commit("Old", {"a.py": code()}, at=ago(21))
    repo.commit(BY_RUN, {"a.py": code(3)}, at=ago(20))
    repo.commit("Tidy up", {"a.py": code(), "b.py": "b = 1\n"}, at=ago(19))
    assert only().fate == "reverted"


def test_a_message_alone_reverts_nothing(repo):
    work = repo.commit(BY_RUN, {"a.py": code()}, at=ago(20))
    repo.commit(f"Partly\n\nThis reverts commit {work}.", {"a.py": code(size=9)}, at=ago(19))
    assert only().quality == 4


def test_a_deletion_that_is_put_back_is_rework(repo):
    repo.commit("Old", {"a.py": code()}, at=ago(21))
    repo.commit(BY_RUN, {"a.py": ""}, at=ago(20))
    assert only().quality == 5
    repo.commit("We need those", {"a.py": code(2)}, at=ago(19))
    assert (only().fate, only().reworked_lines) == ("reworked", 8)


def test_a_binary_file_counts_and_a_lock_file_does_not(repo):
    repo.commit(BY_RUN, {"logo.png": b"\0one", "uv.lock": code(size=99)}, at=ago(20))
    repo.commit("Update", {"uv.lock": code(99, size=99)}, at=ago(19))
    assert (only().quality, only().lines) == (5, 1)
    repo.commit("Redraw", {"logo.png": b"\0two"}, at=ago(18))
    assert only().fate == "reworked"


def test_work_waits_until_it_has_stood_but_a_revert_does_not(repo):
    work = repo.commit(BY_RUN, {"a.py": code()}, at=ago(1))
    assert (graded().grades, graded().waiting) == ((), 1)
    assert only(now=NOW + 2.1 * DAY).quality == 5
    repo.git("revert", "--no-edit", work)
    assert only().quality == 1


def test_work_that_the_user_commits_by_hand_is_found_by_its_content(repo):
    record(change("a.py", "", code()), change("c.py", "", "c = 3\nd = 4\n"))
    record(change("scratch.txt", "", code(name="scratch", size=99)))
    assert graded().not_landed == 1
    first = repo.commit("Mine", {"a.py": code(1), "b.py": "b = 1\n"}, at=ago(20))
    second = repo.commit("The rest", {"c.py": "c = 3\nd = 4\n"}, at=ago(19))
    found = only()
    assert (found.found_by, found.commits) == ("content", (first, second))
    assert (found.lines, found.reworked_lines) == (12, 1)


def test_lines_that_were_there_before_the_run_are_not_its_landing(repo):
    repo.commit("Old", {"a.py": code()}, at=ago(40))
    head = repo.commit("Emptied", {"a.py": ""}, at=ago(30))
    record({"kind": "run", "head": head}, change("a.py", "", code()))
    assert graded().not_landed == 1


def test_the_journals_commit_is_found_after_the_run_amends_it(repo):
    first = repo.commit(f"Add\n\n{CLAUDE}", {"a.py": code(6)}, at=ago(20))
    repo.write("a.py", code())
    repo.git("commit", "-qa", "--amend", "--no-edit", at=ago(19.9))
    second = repo.git("rev-parse", "--short", "HEAD")
    record(*({"kind": "commit", "commit": c} for c in (first, second, "f" * 40, "--all", 7)))
    assert (only().run_id, only().found_by, only().quality) == ("r1", "journal", 5)


def test_a_trailer_joins_the_run_however_its_id_is_spelt_or_linked(repo):
    uuid = "0b1c2d3e-aaaa-4bbb-8ccc-123456789abc"
    repo.commit(f"One\n\nrun_id: {uuid.upper()}", {"a.py": code()}, at=ago(20))
    repo.commit(BY_RUN, {"b.py": code(name="b")}, at=ago(19))
    record({"kind": "link", "signal_run_id": uuid})
    assert (only().run_id, only().lines) == (uuid, 20)


def test_a_co_authored_commit_is_one_run_with_a_lost_self_report_even_after_a_rebase(repo):
    repo.commit("By a person", {"b.py": code(name="b")}, at=ago(21))
    repo.commit(f"Add\n\n{CLAUDE}", {"a.py": code()}, at=ago(20))
    repo.commit("Redo", {"b.py": code(9, name="b")}, at=ago(19))
    grading = graded()
    assert (grading.agent.kept, grading.agent.kept_share.value) == (1, 1.0)
    assert (grading.other.commits, grading.other.kept_share.value) == (2, 0.5)
    repo.git("rebase", "-q", "--force-rebase", "HEAD~3", at=ago(10))
    assert graded().added == 0
    with open_project() as project:
        (run,) = runs.runs(project.store)
    assert (run.reported, run.agent, run.model) == (False, "claude", "Claude Opus 4.5")


def test_only_a_revert_overrules_a_reviewer(repo):
    work = repo.commit(BY_RUN, {"a.py": code()}, at=ago(20))
    review = {"signal_type": "outcome", "run_id": "r1", "quality_rating": 3}
    with open_project() as project:
        signals.add(project.store, [compose({**review, "timestamp": "2020-01-01"})])
    assert (graded().added, stored_quality()) == (0, 3)
    repo.git("revert", "--no-edit", work)
    assert (graded().added, stored_quality()) == (1, 1)


def test_a_forgotten_run_is_not_graded_again(repo):
    repo.commit(BY_RUN, {"a.py": code()}, at=ago(20))
    assert graded().added == 1
    with open_project() as project:
        identities.forget(project.store, ["r1"])
    assert (graded().grades, graded().added) == ((), 0)


def test_with_nothing_new_no_commit_is_read_and_a_damaged_cache_is_made_again(repo, monkeypatch):
    repo.commit(BY_RUN, {"a.py": code()}, at=ago(20))
    first = graded()
    with monkeypatch.context() as patch:
        patch.setenv("GIT_TRACE", str(trace := repo.path.parent / "trace"))
        assert graded().grades == first.grades
    assert "for-each-ref" in trace.read_text()
    assert "git log" not in trace.read_text() and "diff-tree" not in trace.read_text()
    for path in Path(".afterword/cache").iterdir():
        path.write_text("[1, ")
    assert graded().grades == first.grades


def test_the_users_git_settings_change_no_grade(repo):
    repo.commit(BY_RUN, {"a.py": code()}, at=ago(20))
    repo.commit("Edit", {"a.py": code(3)}, at=ago(19))
    for setting in (
        "diff.noprefix true",
        "diff.interHunkContext 9",
        "i18n.logOutputEncoding UTF-16",
    ):
        repo.git("config", *setting.split())
    assert only().reworked_lines == 3


def test_a_shallow_clone_leaves_out_the_commit_at_its_edge(repo, tmp_path):
    repo.commit(f"Edge\n\n{CLAUDE}", {"a.py": code()}, at=ago(21))
    repo.commit(BY_RUN, {"b.py": code(name="b")}, at=ago(20))
    repo.git("clone", "-q", "--depth=2", repo.path.as_uri(), tmp_path / "clone")
    grading = graded(tmp_path / "clone")
    assert [found.run_id for found in grading.grades] == ["r1"]
    assert "shallow" in grading.limit
    Repo(tmp_path / "clone").git("fetch", "-q", "--unshallow")
    assert len(graded(tmp_path / "clone").grades) == 2


def test_only_the_latest_commits_are_read_and_it_says_so(repo):
    repo.commit(f"Old\n\n{CLAUDE}", {"a.py": code()}, at=ago(21))
    repo.commit(BY_RUN, {"a.py": code(3)}, at=ago(20))
    assert (only(max_commits=1).run_id, only(max_commits=1).quality) == ("r1", 5)
    assert graded(max_commits=1).limit == "Grading went back 1 commit, and no further."


def test_the_remote_default_branch_counts_when_the_local_one_is_behind(repo, tmp_path):
    repo.git("branch", "-m", "stable")
    repo.git("clone", "-q", repo.path, tmp_path / "clone")
    repo.commit(BY_RUN, {"a.py": code()}, at=ago(20))
    Repo(tmp_path / "clone").git("fetch", "-q")
    grading = graded(tmp_path / "clone")
    assert (grading.branch, len(grading.grades)) == ("origin/stable", 1)


def test_no_repository_no_commit_and_no_git_are_explained(tmp_path, monkeypatch):
    assert "not in a git repository" in graded().skipped
    Repo(tmp_path).git("init", "-q")
    assert "no commits" in graded().skipped
    monkeypatch.setenv("PATH", "")
    assert "Cannot run git" in graded().skipped


def test_a_partial_clone_is_explained_and_fetches_nothing(repo, tmp_path):
    repo.commit(BY_RUN, {"a.py": code()}, at=ago(20))
    repo.commit("Edit", {"a.py": code(3)}, at=ago(19))
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", repo.path.as_uri(), tmp_path / "clone")
    assert "partial clone" in graded(tmp_path / "clone").skipped


def test_commits_made_in_one_second_are_not_taken_for_versions_of_one(repo):
    repo.git("switch", "-qc", "topic")
    for name in "ab":
        repo.commit(BY_RUN, {f"{name}.py": code(name=name)}, at=ago(20))
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--squash", "topic")
    repo.git("commit", "-qm", "Squash", at=ago(19))
    assert (only().lines, only().quality) == (20, 5)
