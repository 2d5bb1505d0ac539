import time

import pytest

from afterword.learning.outcomes.attribution import run_ids_in

UUID = "6934d195-5357-442f-b4c8-2ae818f06449"
HOUR_AGO = time.time() - 3_600


def lines(name, changed=0):
    return "".join(f"{name}_{n} = {'edited' if n < changed else n}\n" for n in range(10))


@pytest.fixture
def work(repo):
    def on_a_branch(hosted, name, *, edited=0, trailer=True):
        """Opens the run's pull request; then a reviewer edits some of its ten lines."""
        repo.git("switch", "-q", "-c", name, "main")
        named = f"Run-Id: {name}"
        repo.commit(f"Add {name}\n\n{named * trailer}", {f"{name}.py": lines(name)}, at=HOUR_AGO)
        if edited:
            repo.commit("Review", {f"{name}.py": lines(name, edited)}, at=time.time() + 60)
        hosted.git(repo, "push", "-q", "origin", name)
        repo.git("switch", "-q", "main")
        return hosted.open(name, "" if trailer else f"{'Words. ' * 80}\n\n<!-- {named} -->")

    return on_a_branch


def grades(cli, *args):
    reply = cli("signals", "grade", "--json", *args).json
    assert reply["ok"] and not reply["issues"], reply
    found = reply["data"]["grades"]
    return {g["run_id"]: (g["quality"], g["effort"]) for g in found}, reply["data"]["added"]


@pytest.mark.slow
def test_a_fresh_machine_reads_each_fate_of_a_pull_request(
    hosted, work, cli, tmp_path, monkeypatch
):
    hosted.merge(work(hosted, "clean"))
    hosted.merge(work(hosted, "edited", edited=2), "squash")
    hosted.merge(work(hosted, "reworked", edited=4, trailer=False), "rebase")
    hosted.merge(work(hosted, "rewritten", edited=10, trailer=False), "squash")
    hosted.merge(work(hosted, "undone"), "squash")
    hosted.close(work(hosted, "closed"))
    work(hosted, "open")
    fresh = hosted.clone(tmp_path / "fresh")
    monkeypatch.chdir(fresh.path)
    expected = {
        "clean": (5, "none"),
        "edited": (4, "minimal"),
        "reworked": (2, "moderate"),
        "rewritten": (2, "significant"),
        "undone": (5, "none"),
        "closed": (1, None),
    }
    assert grades(cli) == (expected, 6)
    assert grades(cli) == (expected, 0)
    outcomes = cli("signals", "list", "--type", "outcome", "--json").data
    assert {outcome["evidence_level"] for outcome in outcomes} == {"full"}

    other = hosted.clone(tmp_path / "other")
    other.git("revert", "--no-edit", "HEAD")
    other.commit("Later work is no rework", {"clean.py": lines("clean", 9)})
    hosted.git(other, "push", "-q", "origin", "main")
    assert grades(cli) == (expected | {"undone": (1, None)}, 1)
    assert "1 merged unchanged" in " ".join(cli("signals", "grade").out.split())


@pytest.mark.slow
def test_a_merge_from_the_base_is_no_edit(github, repo, work, cli):
    number = work(github, "run")
    repo.commit("Elsewhere", {"README.md": "# Changed\n"})
    repo.git("switch", "-q", "run")
    repo.git("merge", "-q", "--no-edit", "main")
    github.git(repo, "push", "-q", "origin", "main", "run")
    github.merge(number, "squash")
    assert grades(cli) == ({"run": (5, "none")}, 1)


def test_a_closed_pull_request_whose_patch_lands_another_way_is_landed(github, repo, work, cli):
    github.close(work(github, "run"))
    assert grades(cli) == ({"run": (1, None)}, 1)
    repo.commit("By hand", {"run.py": lines("run")})
    assert grades(cli) == ({"run": (5, "none")}, 1)


def test_work_that_is_open_again_in_another_pull_request_has_no_outcome(github, work, cli):
    github.close(work(github, "run"))
    github.open("run")
    assert grades(cli) == ({}, 0)


def test_a_reviews_grade_stands_when_the_forge_is_out_of_sight(github, repo, work, cli):
    github.merge(work(github, "run"))
    assert grades(cli) == ({"run": (5, "none")}, 1)
    repo.git("merge", "-q", "origin/main")
    repo.commit("Later", {"run.py": lines("run", 9)})
    (repo.path / ".afterword/cache/forge-1.json").write_text("{damaged")
    assert grades(cli, "--offline", "--settle-days", "0") == ({"run": (5, "none")}, 0)


def test_a_commit_that_the_forge_has_dropped_costs_only_its_own_grade(
    github, work, cli, tmp_path, monkeypatch
):
    github.merge(work(github, "run"), "squash")
    github.change(github.add("x", "", branch="x", head="a" * 40, base="b" * 40), state="closed")
    monkeypatch.chdir(github.clone(tmp_path / "fresh").path)
    assert grades(cli) == ({"run": (5, "none")}, 1)


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("Words\r\n**Run-Id:** `stage5`\r\n", ["stage5"]),
        (f"Made by an agent (run_id: {UUID}), as asked.", [UUID]),
        (f'```json\n{{"run_id": "{UUID}", "more": 1}}\n```', [UUID]),
        ("This passes run_id=name to the store.", []),
    ],
)
def test_a_body_names_a_run_in_the_forms_that_people_write(body, found):
    assert run_ids_in(body) == found
