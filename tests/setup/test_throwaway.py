from tests.support.fleet import GAPS, machine
from tests.support.signals import execution, lines


def test_a_throwaway_machine_is_wired_though_it_can_read_nothing(repo, cli, home, monkeypatch):
    monkeypatch.setenv("AFTERWORD_SKILLS_POOL", str(home / "gone"))
    done = cli("init", "--throwaway", "--json")
    assert {"claude", "codex"} < {wiring["host"] for wiring in done.data["wiring"]}
    assert [issue["code"] for issue in done.json["issues"]] == ["not_read"]
    assert repo.git("status", "--porcelain") == ""


def test_the_teams_patterns_and_dismissals_reach_a_clone_with_no_history(repo, cli):
    with machine(repo.shallow_clone, AFTERWORD_SHARE_GIT="origin") as first:
        first.write(".signals/a.jsonl", lines(execution(g, notes={"tsg_gap": g}) for g in GAPS))
        assert cli("signals", "push").status == 0
    with machine(repo.shallow_clone, AFTERWORD_SHARE_GIT="origin") as second:
        assert cli("init", "--throwaway", "--host", "none", "--json").data["briefing"] == 1
        assert cli("signals", "push", "--json").data["sent"] == 0
        (pattern,) = cli("patterns", "list", "--json").data
        cli("patterns", "dismiss", pattern["id"])
        decided = (second.path / "signals/dismissed.toml").read_text()
    repo.commit("Dismiss", {"signals/dismissed.toml": decided})

    with machine(repo.shallow_clone, AFTERWORD_SHARE_GIT="origin"):
        assert cli("init", "--throwaway", "--host", "none", "--json").data["briefing"] == 0
        (again,) = cli("patterns", "list", "--all", "--json").data
    assert (again["id"], again["state"]) == (pattern["id"], "wont-fix")
