import pytest

from afterword.clients.forges.github import api_root
from afterword.clients.forges.repository import named_repository, repository_on
from afterword.core.errors import AfterwordError

GITHUB, AZURE = "https://github.com", "https://dev.azure.com"


@pytest.mark.parametrize(
    ("kind", "server", "remote", "path"),
    [
        ("github", GITHUB, "git@github.com:team/app.git", "team/app"),
        ("github", GITHUB, "ssh://git@ssh.github.com:443/team/app", "team/app"),
        ("github", GITHUB, "https://me:secret@GitHub.com/team/app.git/", "team/app"),
        ("gitea", "https://x.invalid/git", "git@x.invalid:team/app.git", "team/app"),
        ("gitea", "https://x.invalid/git", "https://x.invalid/git/team/app.git", "team/app"),
        ("azure", AZURE, "https://org@dev.azure.com/org/A%20B/_git/app", "org/A%20B/_git/app"),
        ("azure", AZURE, "git@ssh.dev.azure.com:v3/org/A B/app", "org/A%20B/_git/app"),
        ("azure", AZURE, "https://dev.azure.com/org/_git/app", "org/app/_git/app"),
        ("azure", AZURE, "https://dev.azure.com/org/p/_git/_optimized/app", "org/p/_git/app"),
        ("azure", AZURE, "https://org.visualstudio.com/p/_git/app", "org/p/_git/app"),
        ("azure", AZURE, "org@vs-ssh.visualstudio.com:v3/org/p/app", "org/p/_git/app"),
    ],
)
def test_each_form_of_remote_gives_the_web_address(kind, server, remote, path):
    assert repository_on(kind, server, remote).url == f"{server}/{path}"


def test_an_old_azure_address_names_the_same_repository_as_the_new_one():
    old, new = "https://org.visualstudio.com", named_repository("azure", f"{AZURE}/org/_git/app")
    remote = f"{old}/DefaultCollection/_git/app"
    assert named_repository("azure", remote) == repository_on("azure", old, remote) == new


@pytest.mark.parametrize(
    "remote",
    [
        "https://github.com.invalid/team/app",
        "https://github.com@x.invalid/team/app",
        "https://github.com:8443/team/app",
        "/srv/team/app.git",
        "C:/team/app",
    ],
)
def test_a_remote_on_another_server_is_refused(remote):
    with pytest.raises(AfterwordError, match="the forge is github"):
        repository_on("github", GITHUB, remote)


@pytest.mark.parametrize(
    ("server", "api"),
    [
        (GITHUB, "https://api.github.com"),
        ("https://team.ghe.com", "https://api.team.ghe.com"),
        ("https://code.invalid", "https://code.invalid/api/v3"),
    ],
)
def test_each_kind_of_github_has_its_api(server, api):
    assert api_root(named_repository("github", f"{server}/team/app")) == api


@pytest.mark.parametrize("collection", ["https://host/tfs/Main", "https://host/Main"])
@pytest.mark.parametrize(("path", "project"), [("_git/app", "app"), ("Shop/_git/app", "Shop")])
def test_a_servers_address_may_leave_out_the_project(collection, path, project):
    repository = named_repository("azure", f"{collection}/{path}")
    assert (repository.server, repository.owner, repository.name) == (collection, project, "app")
