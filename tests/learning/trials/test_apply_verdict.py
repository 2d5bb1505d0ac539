"""The verdict on a real forge."""

import pytest

from tests.support.gitea import gitea, gitea_server  # noqa: F401
from tests.support.trials import HARMED, HELPED, SKILL, troubled, write_book


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "verdict", "state"), [(HELPED, "helped", "open"), (HARMED, "harmed", "closed")]
)
def test_an_open_pull_request_gets_the_verdict_and_a_fresh_machine_learns_it(
    gitea,  # noqa: F811
    repo,
    cli,
    tmp_path,
    monkeypatch,
    agent,
    verdict,
    state,
):
    pattern = troubled(repo, cli)
    hosted = gitea.create(repo)
    for name, value in hosted.env.items():
        monkeypatch.setenv(name, value)
    cli("patterns", "propose")
    book = write_book(tmp_path / "book.jsonl", 6)
    data = cli("patterns", "trial", pattern, "--book", book, "--agent", agent, "--json").data
    (pull,) = hosted.pulls()
    assert (data["verdict"], pull["state"], pull["comments"]) == (verdict, state, 1)
    assert f"Verdict: `{verdict}`" in pull["body"] and data["measurement"] in pull["body"]

    clone = hosted.clone(tmp_path / "clone")
    monkeypatch.chdir(clone.path)
    cli("review", "--propose")
    (pull,) = hosted.pulls()
    assert pull["state"] == state and f"Verdict: `{verdict}`" in pull["body"]
    skill = clone.git("show", f"origin/afterword/{pattern}:{SKILL}")
    assert ("proxy" in skill) == ("trial=helped" in skill) == (verdict == "helped")
