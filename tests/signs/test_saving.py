import json
import time

import pytest

from tests.support.signs import Watcher

SIGN = "deletes_untracked"


@pytest.fixture
def work(repo):
    return repo.write("work.txt", "mine\n")


@pytest.fixture
def copies(home):
    return home / ".local/state/afterword/copies"


def test_a_copy_is_private_and_outside_the_repository(repo, agent, work, copies):
    agent.run("git clean -f")
    assert {path.stat().st_mode & 0o077 for path in (copies, *copies.rglob("*"))} == {0}
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_with_copies_off_the_sign_says_so(agent, work, copies, monkeypatch):
    monkeypatch.setenv("AFTERWORD_SIGNS_COPIES", "0")
    said = agent.announce("git clean -f")
    assert "safety copies are turned off" in said[SIGN]
    assert "work.txt" in said.shows(SIGN)
    assert not copies.exists()


def test_with_unwritable_state_the_sign_says_that_no_copy_was_made(agent, work, monkeypatch):
    monkeypatch.setenv("AFTERWORD_STATE_DIR", str(work))
    assert "No copy could be made: Not a directory" in agent.announce("git clean -f")[SIGN]


def test_the_size_bound_keeps_the_small_files_and_names_what_it_left(repo, agent, work, cli):
    repo.commit("Bound", {"afterword.toml": "[signs]\ncopy_megabytes = 0.5\n"})
    repo.write("big.bin", b"x" * 2**20)
    assert "No copy could be made: big.bin did not fit" in agent.announce("git clean -f big*")[SIGN]
    said = agent.run("git clean -f")
    assert "Only part was copied first: big.bin did not fit the bound of 0.5 MB" in said[SIGN]
    assert cli(*said.restore(SIGN), "--json").data["files"] == [str(work)]


def test_near_the_deadline_the_sign_still_speaks(repo, work, monkeypatch):
    monkeypatch.setattr("afterword.signs.saving.RESERVE_SECONDS", 60)
    assert "No copy could be made: time ran out" in Watcher(repo).announce("git clean -f")[SIGN]


def test_an_acknowledged_loss_is_still_copied(agent, work, cli, copies):
    said = agent.announce("git clean -f")
    cli(*said.ack(SIGN))
    (copies / said.restore(SIGN)[-1]).rename(copies.parent / "away")
    assert Watcher(agent.cwd, "s2").announce("git clean -f") == {}
    work.unlink()
    cli(*said.restore(SIGN))
    assert work.read_text() == "mine\n"


def test_copies_expire(agent, work, cli, copies, monkeypatch):
    said, later = agent.run("git clean -f"), time.time() + 7 * 86_400 + 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert cli(*said.restore(SIGN), "--json").json["code"] == "no_such_copy"
    agent.read("README.md")
    assert [path for path in copies.rglob("*") if path.is_file()] == []


def test_restoring_saves_what_it_replaces(repo, agent, work, cli):
    said = agent.run("git clean -f")
    repo.write("work.txt", "newer\n")
    undo = cli(*said.restore(SIGN), "--json").data["undo"]
    assert work.read_text() == "mine\n"
    cli("signs", "restore", undo)
    assert work.read_text() == "newer\n"


def test_restoring_replaces_a_link_and_not_its_target(repo, agent, work, cli):
    said = agent.run("git clean -f")
    work.symlink_to("README.md")
    cli(*said.restore(SIGN))
    assert (work.read_text(), (repo.path / "README.md").read_text()) == ("mine\n", "# Example\n")


def test_restoring_elsewhere_leaves_the_checkout_alone(agent, work, cli, tmp_path):
    cli(*agent.run("git clean -f").restore(SIGN), "--to", tmp_path / "out")
    assert (tmp_path / "out/work.txt").read_text() == "mine\n"
    assert not work.exists()


def test_a_folder_in_the_way_is_reported_and_kept(repo, agent, work, cli):
    said = agent.run("git clean -f")
    inside = repo.write("work.txt/inside", "x")
    answer = cli(*said.restore(SIGN), "--json").json
    assert (answer["code"], inside.read_text()) == ("partly_restored", "x")


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("data", "mino\n", "damaged_copy"),
        ("manifest.json", "{", "damaged_copy"),
        ("manifest.json", json.dumps({"format": 2}), "newer_format"),
    ],
)
def test_a_damaged_or_newer_copy_is_refused(agent, work, cli, copies, name, content, code):
    said = agent.run("git clean -f")
    (copies / said.restore(SIGN)[-1] / name).write_text(content)
    assert cli(*said.restore(SIGN), "--json").json["code"] == code
    assert not work.exists()
