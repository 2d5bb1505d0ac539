"""Throwaway machines, each in another repository, teach one skill on a real Gitea."""

import json
import time
from pathlib import Path

import pytest

from tests.support.fleet import (
    GAPS,
    IN_SOURCE,
    INSTALLED,
    SKILL,
    VERSION,
    hit_the_gap,
    machine,
    skills_repo,
)
from tests.support.gitea import gitea, gitea_server  # noqa: F401
from tests.support.hooks import Agent
from tests.support.repo import Repo
from tests.support.server import Server

pytestmark = pytest.mark.slow


@pytest.fixture
def central(gitea, tmp_path):  # noqa: F811
    return host(gitea, skills_repo(tmp_path / "central"))


def host(server, repo):
    """Gitea takes a moment to learn of a first push, and until then has no pull requests' route."""
    hosted = server.create(repo)
    while hosted.api("GET", "")["empty"]:
        time.sleep(0.1)
    return hosted


def variables(central):
    forge = {**central.env, "AFTERWORD_FORGE_URL": central.server.url}
    return {**forge, "AFTERWORD_SKILLS_POOL": central.url}


def copied(central):
    def make(path):
        repo = Repo.create(path)
        repo.commit("Copy the skill", {INSTALLED: SKILL})
        host(central.server, repo)
        return repo

    return make


def locked(central):
    def make(path):
        repo = copied(central)(path)
        lock = {"skills": {"deploy": {"source": f"{central.url}.git", "sourceType": "git"}}}
        repo.commit("Lock it", {"skills-lock.json": json.dumps(lock)})
        return repo

    return make


def linked_in_home(central):
    def make(path):
        clone = central.clone(Path.home() / "skills")
        (link := (Path.home() / INSTALLED).parent).parent.mkdir(parents=True)
        link.symlink_to((clone.path / IN_SOURCE).parent)
        host(central.server, repo := Repo.create(path))
        return repo

    return make


def set_up(cli):
    done = cli("init", "--throwaway", "--host", "claude", "--json")
    assert done.json["issues"] == []
    return done.data


def three_runs(central, cli, env):
    for make, gap in zip((copied, locked, linked_in_home), GAPS, strict=True):
        with machine(make(central), **env) as repo:
            set_up(cli)
            hit_the_gap(repo, cli, gap)
            assert cli("signals", "push", "--json").data["waiting"] == 0
            assert repo.git("status", "--porcelain") == ""


def test_three_machines_give_one_pull_request_and_a_fourth_has_the_lesson(central, cli):
    three_runs(central, cli, variables(central))

    for published in ("opened", "unchanged"):
        with machine(locked(central), **variables(central)) as repo:
            done = cli("review", "--propose", "--json").data
            assert [proposal["published"] for proposal in done["proposals"]] == [published]
            assert repo.git("branch", "--all", "--list", "*afterword*") == ""
            assert repo.git("status", "--porcelain") == ""
    (version,) = done["shared_skills"][0]["versions"]
    assert (version["skill"], version["version"], version["runs"]) == ("deploy", VERSION, 3)
    (pull,) = central.pulls()
    files = central.api("GET", f"/pulls/{pull['number']}/files")
    assert [file["filename"] for file in files] == [IN_SOURCE]

    central.merge(pull["number"])
    with machine(copied(central), **variables(central)) as repo:
        assert set_up(cli)["briefing"] == 1
        told = Agent(repo, attended=False).start()
        assert "Watch out" in told
        assert "make reindex" in told
        assert (repo.path / INSTALLED).read_text() == SKILL


def test_write_tokens_fill_the_pool_and_a_rejection_outlives_every_machine(central, cli, tmp_path):
    tokens = {"AFTERWORD_SERVER_WRITE_TOKEN": "w" * 24, "AFTERWORD_SERVER_READ_TOKEN": "r" * 24}
    with Server(tmp_path / "server", **tokens) as server:
        writer = variables(central) | {
            "AFTERWORD_API_URL": server.url,
            "AFTERWORD_API_TOKEN": "w" * 24,
            "AFTERWORD_PROJECT": "app",
        }
        reader = writer | {"AFTERWORD_API_READ_TOKEN": "r" * 24, "AFTERWORD_PROJECT": "other"}
        three_runs(central, cli, writer)

        with machine(central.clone, **reader):  # the source does its own reviewing
            (proposal,) = cli("review", "--propose", "--json").data["proposals"]
            assert proposal["published"] == "opened"
        with machine(locked(central), **reader):
            assert set_up(cli)["briefing"] == 1

        central.close(central.pulls()[0]["number"])
        with machine(locked(central), **reader):
            assert set_up(cli)["briefing"] == 0
            done = cli("review", "--propose", "--json").data
    (pattern,) = done["shared_skills"][0]["patterns"]
    assert (pattern["id"], pattern["state"]) == (proposal["pattern_id"], "wont-fix")
    assert (done["proposals"], len(central.pulls())) == ([], 1)
