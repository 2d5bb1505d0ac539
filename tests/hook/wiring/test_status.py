import pytest

from afterword.core.paths import find_places
from afterword.hook.wiring.status import host_status
from afterword.hosts import load_host


def status(host, folder):
    return host_status(find_places(str(folder)), load_host(host))


@pytest.mark.parametrize(
    ("host", "name", "text"),
    [
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n"),
        ("codex", "~/.codex/config.toml", "[features]\nhooks = false\n"),
        ("copilot", ".github/copilot/settings.json", '{"disableAllHooks": true}'),
        ("gemini", "~/.gemini/settings.json", '{"hooksConfig": {"enabled": false}}'),
    ],
)
def test_each_hosts_own_switch_is_found(host, name, text, repo, cli, home):
    cli("init", "--host", host)
    assert status(host, repo.path).wired
    path = home / name[2:] if name.startswith("~") else repo.path / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    found = status(host, repo.path)
    assert (found.wired, found.problems) == (False, [f"{path} turns all hooks off."])


def test_a_copilot_hook_file_turns_off_only_its_own(repo, cli):
    cli("init", "--host", "copilot")
    path = repo.path / ".github/hooks/afterword.local.json"
    path.write_text(path.read_text().replace("{", '{"disableAllHooks": true,', 1))
    assert not status("copilot", repo.path).wired
    cli("init", "--host", "copilot", "--user")
    assert status("copilot", repo.path).wired


def test_a_worktree_is_wired_by_the_main_checkouts_local_file_on_claude(repo, cli, tmp_path):
    cli("init", "--host", "claude", "--host", "copilot")
    repo.git("worktree", "add", "-q", tmp_path / "side")
    assert status("claude", tmp_path / "side").wired
    assert not status("copilot", tmp_path / "side").wired
