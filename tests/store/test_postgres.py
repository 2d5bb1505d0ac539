import pytest

from tests.support.signals import execution, lines, outcome


@pytest.mark.slow
def test_the_whole_loop_gives_the_same_answers_in_each_database(
    cli, repo, database_env, monkeypatch
):
    for name, value in database_env.items():
        monkeypatch.setenv(name, value)
    notes = {"tsg_gap": "The guide never says how to refresh the lock file."}
    documents = [*(execution(run, 5, notes=notes) for run in "abc"), outcome("a", 2)]
    repo.write(".signals/runs.jsonl", lines(documents))
    review = cli("review", "--propose", "--json").data
    assert review["trust"]["overall"]["honesty_gap"]["value"] == 3
    assert [(p["runs"], p["state"]) for p in review["patterns"]] == [(list("abc"), "in-progress")]
    assert cli("signals", "forget", "a", "--json").data["signals"] == 2
    assert cli("trust", "--json").data["overall"]["runs"] == 2
    assert (repo.path / ".afterword/store.db").exists() != bool(database_env)
