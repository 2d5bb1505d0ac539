import os
import subprocess
import sys

import pytest
from ruamel.yaml import YAML

from afterword.clients.git.refs import read_refs
from afterword.setup.workflow import PATH
from tests.support.gitea import gitea, gitea_server  # noqa: F401
from tests.support.notes import report
from tests.support.tools import need_tool

URL = "https://git.example.com/tools/afterword.git"


def steps(repo):
    found = YAML(typ="safe").load(repo.path / PATH)["jobs"]["review"]["steps"]
    return {step.get("name"): step for step in found}


def test_actionlint_accepts_the_workflow_and_not_a_broken_one(repo, cli):
    folder = need_tool("actionlint/bin")
    env = {**os.environ, "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}

    def lint():
        return subprocess.run([folder / "actionlint"], env=env, capture_output=True, text=True)

    assert cli("init", "--workflow", URL, "--json").data == {"path": PATH, "created": True}
    assert (lint().stdout, lint().returncode) == ("", 0)
    repo.write(PATH, (repo.path / PATH).read_text().replace("github.token", "github.tokn"))
    assert "tokn" in lint().stdout


@pytest.mark.parametrize(
    ("source", "requirement"),
    [
        (URL, f"git+{URL}"),
        (f"git+{URL}@v1", f"git+{URL}@v1"),
        ("git@example.com:tools/afterword.git", "git+ssh://git@example.com/tools/afterword.git"),
        ("https://example.com/afterword-1.whl", "https://example.com/afterword-1.whl"),
        ("afterword", "./afterword"),
    ],
)
def test_it_installs_from_the_source_that_was_given(repo, cli, source, requirement):
    repo.write("afterword/pyproject.toml", "")
    assert cli("init", "--workflow", source).status == 0
    assert steps(repo)["Install afterword"]["env"]["SOURCE"] == requirement


@pytest.mark.parametrize(
    ("secret", "question", "answer"),
    [
        ("SOURCE_TOKEN", "echo url=https://example.com | git credential fill", "password=s3cret"),
        ("SOURCE_KEY", 'eval "set -- $GIT_SSH_COMMAND"; cat "$3"', "s3cret"),
    ],
)
def test_git_gets_the_secret_for_a_private_source(repo, cli, tmp_path, secret, question, answer):
    cli("init", "--workflow", URL)
    script = f"python() {{ {question}; }}\n" + steps(repo)["Install afterword"]["run"]
    env = {**os.environ, secret: "s3cret", "RUNNER_TEMP": str(tmp_path)}
    done = subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True)
    assert answer in done.stdout.splitlines()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("afterword", "neither a package file nor"),
        ("", "neither a package file nor"),
        ("../outside.whl", "outside this repository"),
        ("https://me:hunter2@example.com/a.git", "holds a credential"),
        ("http://example.com/a.git", "https or ssh"),
        ("https://example.com/${{ github.token }}", "characters"),
    ],
)
def test_a_source_that_a_runner_cannot_use_is_refused(repo, cli, source, cause):
    repo.write("../outside.whl", "")
    result = cli("init", "--workflow", source)
    assert result.status and cause in " ".join((result.out + result.err).split())
    assert "hunter2" not in result.out + result.err and not (repo.path / PATH).exists()


def test_an_edited_workflow_is_kept(repo, cli):
    cli("init", "--workflow", URL)
    assert cli("init", "--workflow", URL, "--json").data["created"] is False
    repo.write(PATH, "mine")
    assert cli("init", "--workflow", URL, "--json").json["code"] == "exists"
    assert (repo.path / PATH).read_text() == "mine"


def test_a_default_branch_of_any_name_is_found_in_the_runners_checkout(repo, cli):
    cli("init", "--workflow", URL)
    for name in ("main", "develop"):  # all that the checkout action fetches
        repo.git("update-ref", f"refs/remotes/origin/{name}", "HEAD")
    step = steps(repo)["Name the default branch"]
    env = os.environ | dict.fromkeys(step["env"], "develop")
    subprocess.run(["bash", "-ec", step["run"]], env=env, check=True)
    assert read_refs(str(repo.path)).defaults[0].name == "develop"


@pytest.mark.slow
def test_its_steps_add_and_retire_a_lesson_from_fresh_clones(repo, cli, gitea, tmp_path):  # noqa: F811
    cli("init", "--workflow", URL)
    found, skill = steps(repo), "skills/build/SKILL.md"
    report(*["The index is stale until reindex.py is run"] * 3)
    repo.git("add", ".signals")
    repo.commit("Work", {skill: "# Build\n", "reindex.py": ""})
    hosted = gitea.create(repo)
    assert hosted.env.keys() <= found["Grade, review and propose"]["env"].keys()

    def job(name, **changes):
        path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"
        env = {**os.environ, **hosted.env, **changes, "RUNNER_TEMP": str(tmp_path), "PATH": path}
        where = {"cwd": hosted.clone(tmp_path / name).path, "env": env, "capture_output": True}
        subprocess.run(["bash", "-ec", found["Grade, review and propose"]["run"]], **where)
        check = found["Fail if something could not be read or opened"]["run"]
        return subprocess.run([sys.executable, "-c", check], **where).returncode

    assert job("refused", AFTERWORD_FORGE_TOKEN="expired") == 1
    assert job("first") == 0
    hosted.merge(1, "squash")
    hosted.git(repo, "pull", "-q", "origin", "main")
    repo.commit("Drop the index", {"reindex.py": None})
    hosted.git(repo, "push", "-q", "origin", "main")
    assert job("second") == 0
    assert [pull["title"].split(":")[0] for pull in hosted.pulls()][1:] == ["[Agent Signal] retire"]
    hosted.merge(2)
    assert job("third") == 0 and len(hosted.pulls()) == 2
    assert (tmp_path / "third" / skill).read_text() == "# Build\n"
