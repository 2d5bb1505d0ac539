import pytest

from tests.support.signs import Watcher

SIGN = "overwrites_unsaved"


@pytest.mark.parametrize(
    "command",
    ["cat > .env <<EOF\nA=1\nEOF", "echo A | tee .env", ": >.env", "cp README.md .env"],
)
def test_an_unread_ignored_file_comes_back(repo, agent, cli, command):
    repo.commit("Ignore", {".gitignore": ".env\n"})
    path = repo.write(".env", "KEY=only copy\n")
    said = agent.run(command)
    assert "only copy" not in said[SIGN] + path.read_text()
    cli(*said.restore(SIGN))
    assert path.read_text() == "KEY=only copy\n"


def test_a_users_uncommitted_edit_comes_back_even_if_it_was_read(repo, agent, cli):
    path = repo.write("README.md", "my edit\n")
    agent.read("README.md")
    cli(*agent.write("README.md", "the agent's\n").restore(SIGN))
    assert path.read_text() == "my edit\n"


def test_a_patch_that_adds_an_existing_file_speaks(repo, agent):
    repo.write("a.py", "mine\n")
    assert SIGN in agent.announce("*** Begin Patch\n*** Add File: a.py\n+x\n", "patch")


def test_many_files_share_one_sign_and_one_copy(repo, agent, cli):
    paths = [repo.write(f"{n}.txt", f"file {n}") for n in range(5)]
    said = agent.run("echo | tee *.txt")
    assert "5 files (0.txt, 1.txt, 2.txt and 2 more)" in said[SIGN]
    cli(*said.restore(SIGN))
    assert [path.read_text() for path in paths] == [f"file {n}" for n in range(5)]


def test_content_in_git_or_of_this_session_is_quiet(repo, agent):
    repo.write("staged.txt", "staged\n")
    repo.git("add", ".")
    repo.write("empty.txt", "")
    repo.write("log.txt", "mine\n")
    for name in ("README.md", "staged.txt", "empty.txt", "new.txt"):
        assert agent.write(name, f"the agent's {name}") == {}
        assert Watcher(repo, agent="helper").run(f"echo again >> log.txt; date > {name}") == {}


def test_a_file_that_the_agents_own_program_made_is_quiet(repo, agent):
    repo.write("scaffold.sh", "sleep 0.05; echo '{}' > package.json; sleep 0.05")
    agent.run("sh scaffold.sh")
    assert agent.write("package.json", "the agent's") == {}


@pytest.mark.parametrize(
    ("name", "formats"),
    [("notes.md", "echo >> notes.md"), ("README.md", "cat README.md - >t <t.sh; mv t README.md")],
)
def test_a_users_work_that_the_agents_program_only_changed_still_speaks(repo, agent, name, formats):
    repo.write(name, "the user's\n")
    repo.write("t.sh", f"sleep 0.05; {formats}; sleep 0.05")
    agent.run("sh t.sh")
    assert SIGN in agent.write(name, "the agent's")


def test_a_write_that_was_refused_does_not_make_the_file_the_sessions(repo, agent, monkeypatch):
    monkeypatch.setenv("AFTERWORD_SIGNS_COPIES", "0")
    agent.run("cat README.md")
    for content in ("mine", "still mine"):
        repo.write("a.txt", content)
        assert SIGN in agent.announce("echo x > a.txt")


def test_a_users_change_after_the_sessions_write_speaks(repo):
    agent = Watcher(repo, host="claude")
    agent.write("a.py", "the agent's\n")
    repo.write("a.py", "the user's\n")
    assert list(agent.write("a.py", "again\n")) == [SIGN]


def test_a_harness_that_never_reports_back_still_knows_its_own_writes(repo, agent):
    assert agent.announce("echo one > a.txt") == {}
    repo.write("a.txt", "one\n")
    assert agent.announce("echo two > a.txt") == {}
