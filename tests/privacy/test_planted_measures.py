"""A measurement keeps its exact traces. What is passed around, or sent to a forge, does not."""

import sys
from pathlib import Path

import pytest

from afterword.measure import Book, Environment, Function, Model, Scenario, measure
from tests.support.canaries import LINE, MARK, TEXT, files_holding, git_objects, holds
from tests.support.forges import hosting
from tests.support.trials import HELPED, troubled, write_book


@pytest.fixture(autouse=True)
def _one_gate_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


class Configured(Environment):
    configuration = {"database": LINE, LINE: 1}  # noqa: RUF012
    mandate = {"accounts": [LINE], LINE: 1}  # noqa: RUF012

    def grade(self, scenario, trace, outcome):
        return outcome.value == scenario.expected


def talkative(context):
    context.trace.message("assistant", TEXT)
    if context.input["n"] == 0:
        raise RuntimeError(TEXT)
    with context.trace.goal(LINE):
        return {TEXT: [TEXT]}


def test_no_form_of_a_certificate_holds_private_text(tmp_path):
    scenarios = [
        Scenario(
            f"/home/{MARK}/{n}", input={"n": n, TEXT: TEXT}, expected=TEXT, cluster=f"{n} {LINE}"
        )
        for n in range(3)
    ]
    book = Book(scenarios, name=LINE, label_rule=LINE, cluster_rule=LINE, generator={"from": LINE})
    models = [Model("provider", f"/home/{MARK}/model.gguf", "1")]
    function = Function(
        talkative, name=f"/home/{MARK}/agent", models=models, configuration={"key": LINE}
    )
    result = measure(function, book, Configured(), repetitions=1, directory=tmp_path / "kept")
    forms = [result.certificate().save(f"shared.{form}") for form in ("md", "html", "json")]
    assert all(
        holds(form.read_text(), "[secret]") and result.id in form.read_text() for form in forms
    )
    assert files_holding(tmp_path) == files_holding(tmp_path / "kept") != []


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the agent is POSIX shell")
def test_a_trial_sends_none_to_its_pull_request(repo, cli, home, request, tmp_path_factory):
    pattern = troubled(repo, cli)
    folder = tmp_path_factory.mktemp("book")
    (folder / "said").write_text(TEXT)
    say = f"cat {folder}/said; cat {folder}/said >&2"
    tasks = [{"id": f"{MARK}{n}@example.com", "cluster": f"{n} {LINE}"} for n in range(6)]
    tasks.append({"id": f"/home/{MARK}/broken", "setup": f"{say}; exit 3"})
    book = write_book(folder / f"{MARK}@example.com.jsonl", tasks, prompt=TEXT)
    agent = f": '{LINE}'; {say}; {HELPED}"
    with hosting("github", request) as forge:
        cli("patterns", "propose")
        data = cli("patterns", "trial", pattern, "--book", book, "--agent", agent, "--json").data
    [pull], [certificate] = forge.pulls(), forge.comments
    assert "Verdict: `helped`" in pull["body"] and data["measurement"] in certificate
    assert not holds([call.body for call in forge.calls]) and not holds(git_objects(forge.bare))
    assert not holds(Path(data["certificate"]).read_text())
    assert "Time in the function" not in certificate
    state = repo.path / ".afterword"
    kept = {path.relative_to(state).parts[0] for path in files_holding(repo.path, home)}
    assert kept == {"measurements", "trials"}
