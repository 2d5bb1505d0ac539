import json

import pytest

from afterword.core.errors import AfterwordError
from afterword.skills.installed import installed_skills
from afterword.skills.source import source_at
from afterword.store.project import open_project
from tests.support.fleet import GAPS, IN_SOURCE, INSTALLED, SKILL, skills_repo
from tests.support.signals import execution, lines

URL, KEY = "https://github.com/acme/skills", "github.com/acme/skills"
LOCK = json.dumps({"skills": {"deploy": {"source": "acme/skills", "sourceType": "github"}}})


def found():
    return [(s.names[0], s.source.key, s.found_by) for s in installed_skills(open_project())]


@pytest.mark.parametrize(
    ("files", "found_by"),
    [
        ({"afterword.toml": f'[skills.sources]\ndeploy = "{URL}.git"\n'}, "settings"),
        ({"skills-lock.json": LOCK}, "lock file"),
        ({"skills-lock.json": LOCK.replace("github", "GitHub ")}, "lock file"),
        ({"skills-lock.json": LOCK.encode("utf-16")}, "lock file"),
        ({"skills.lock": json.dumps({"skills": {"deploy": {"source": URL}}})}, "lock file"),
        (
            {INSTALLED: f"---\nmetadata:\n    github-repo: {URL}\nname: deploy\n---\n"},
            "front matter",
        ),
    ],
)
def test_a_copy_is_mapped_to_its_source(files, found_by, repo):
    repo.commit("Install", {INSTALLED: SKILL, **files})
    assert found() == [("deploy", KEY, found_by)]


def test_a_skill_in_the_home_is_mapped_unless_the_projects_own_hides_it(repo, home):
    (home / ".agents/skills/deploy").mkdir(parents=True)
    (home / ".agents/skills/deploy/SKILL.md").write_text(SKILL)
    (home / ".agents/.skill-lock.json").write_text(LOCK)
    assert found() == [("deploy", KEY, "lock file")]
    repo.write(INSTALLED, SKILL)
    assert found() == []


def test_a_locked_copy_is_known_wherever_it_lies(repo):
    repo.commit("Install", {"vendor/deploy/SKILL.md": SKILL, "skills-lock.json": LOCK})
    assert found() == [("deploy", KEY, "lock file")]


def test_a_submodule_is_mapped_to_its_origin(repo, tmp_path):
    source = skills_repo(tmp_path / "central")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", source.path, ".claude")
    assert found() == [("deploy", str(source.path.resolve()), "checkout")]


def test_in_the_source_itself_a_skill_is_no_copy(repo):
    repo.commit("Add", {IN_SOURCE: SKILL, INSTALLED: SKILL, "skills-lock.json": LOCK})
    repo.git("remote", "add", "origin", "git@github.com:Acme/skills.git")
    assert found() == []


def test_a_cut_off_lock_file_is_named(repo):
    repo.write("skills-lock.json", LOCK[:20])
    with pytest.raises(AfterwordError, match=r"skills-lock\.json is not valid JSON"):
        found()


@pytest.mark.parametrize("address", ["", "--upload-pack=x", "ext::sh", "https://[bad"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(AfterwordError, match="no repository's address"):
        source_at(address, "")


def test_a_password_is_neither_shown_nor_part_of_a_pools_name():
    source = source_at("https://me:hunter2@github.com/acme/skills.git", "")
    assert (source.shown, source.pool_name) == (f"{URL}.git", "github.com.acme.skills")


@pytest.mark.parametrize("verb", ["propose", "apply"])
def test_an_installed_copy_is_never_edited(verb, repo, cli):
    repo.commit("Install", {INSTALLED: SKILL, "skills-lock.json": LOCK})
    runs = [execution(gap, skill_used="deploy", notes={"tsg_gap": gap}) for gap in GAPS]
    cli("signals", "import", "-", stdin=lines(runs))

    assert f"is installed from {URL}" in cli("patterns", verb, "--json").out
    assert (repo.path / INSTALLED).read_text() == SKILL
    assert repo.git("branch", "--list", "afterword/*") == ""
