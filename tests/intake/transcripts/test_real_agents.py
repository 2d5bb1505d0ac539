import pytest

from tests.support import planted
from tests.support.agents import HOSTS, run_agent

pytestmark = pytest.mark.slow


def test_one_command_proposes_what_was_planted_and_apply_gives_it_to_every_agent(repo, cli):
    troubles = planted.TROUBLES[:2]
    planted.play(repo, troubles, runs=8)

    review = cli("review", "--history", "--json").data
    assert review["history"]["transcripts"] == dict.fromkeys(HOSTS, 2)
    assert review["history"]["observations"]["remember"] == 1
    assert (review["history"]["unknown"], review["history"]["damaged"]) == (0, 0)
    due = [pattern for pattern in review["patterns"] if pattern["action"] == "pull_request"]
    assert sorted(pattern["field"] for pattern in due) == ["recurring_error", "remember"]

    cli("patterns", "apply")
    for host in HOSTS:
        sent = planted.first_request(host, repo)
        assert [trouble.lesson in sent for trouble in troubles] == [True, True], host


def test_the_hook_sees_live_what_the_transcript_tells_and_it_counts_once(repo, cli):
    repo.commit("Add the project", planted.FILES | {"afterword.toml": 'checkpoint = "never"\n'})
    cli("init", *[f"--host={host}" for host in HOSTS])
    for host in HOSTS:
        run_agent(host, repo, planted.TROUBLES[0].steps, prompt="remember: use uv")

    def counts(*flags):
        found = cli("review", "--json", *flags).data["patterns"]
        return {p["field"]: (len(p["runs"]), p["times"]) for p in found}

    assert counts() == {"recurring_error": (4, 4), "remember": (4, 4)}
    assert counts("--history") == {"recurring_error": (4, 4), "remember": (4, 4)}
