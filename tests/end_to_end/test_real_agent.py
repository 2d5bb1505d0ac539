"""The whole loop, with a real agent CLI on the scripted model and a real Gitea."""

import pytest

from tests.support.agents import run_agent
from tests.support.fleet import GAPS, INSTALLED, SKILL, VERSION, machine, report
from tests.support.gitea import gitea, gitea_server  # noqa: F401

pytestmark = pytest.mark.slow

LOAD_SKILL = {"tool": "Skill", "input": {"skill": "deploy"}}
LESSON = "Watch out"


def test_a_gap_in_three_runs_becomes_a_lesson_in_what_the_fourth_sends(gitea, repo, cli):  # noqa: F811
    deploy = "echo 'route index is stale' >&2; exit 1\n"
    repo.commit("Add deploy", {INSTALLED: SKILL, "deploy.sh": deploy})
    hosted = gitea.create(repo)
    env = {**hosted.env, "AFTERWORD_SHARE_TRACKER": "1"}

    for gap in GAPS:
        with machine(hosted.clone, **env) as clone:
            assert cli("init", "--throwaway", "--host", "claude").status == 0
            work = [LOAD_SKILL, {"shell": "sh deploy.sh"}, {"shell": report(gap)}, {"say": "Done."}]
            run = run_agent("claude", clone, work)
            assert run.was_sent("route index is stale")
            assert not run.was_sent(LESSON)
            assert cli("signals", "push", "--json").data["sent"] == 1

    with machine(hosted.clone, **env):
        done = cli("review", "--propose", "--json").data
    assert [(one["version"], one["runs"]) for one in done["versions"]] == [(VERSION, 3)]
    (pull,) = hosted.pulls()
    hosted.merge(pull["number"])

    with machine(hosted.clone, **env) as clone:
        assert cli("init", "--throwaway", "--host", "claude").status == 0
        run = run_agent("claude", clone, [LOAD_SKILL, {"say": "Done."}])
    briefed, with_skill = run.requests[run.first_request_with(LESSON)], run.requests[-1]
    assert "make reindex" in briefed
    assert "Run the deploy script." not in briefed
    assert with_skill.count(LESSON) == 2
