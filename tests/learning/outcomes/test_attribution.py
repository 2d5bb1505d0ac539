import pytest

from afterword.clients.git.change import Commit
from afterword.learning.outcomes.attribution import Agent, agent_of, run_ids


def commit(body="", author="A Person <person@example.com>"):
    return Commit("a" * 40, (), 0, 0, author, f"Subject\n\n{body}\n")


@pytest.mark.parametrize(
    "line",
    [
        "Run-Id: r-1",
        "run_id: r-1",
        "run_id: r-1:",
        "run_id=r-1: ",
        "RUN_ID=r-1",
        "Run ID: `r-1`",
        "RunId:r-1\r",
        "Agent-Run-Id: r-1",
        "X-Agent-Signal-Run-Id: r-1",
        "    Afterword-Run-Id: r-1",
        '* run_id: "r-1"',
    ],
)
def test_a_run_id_is_read_in_its_usual_spellings(line):
    assert run_ids(commit(line)) == ["r-1"]


@pytest.mark.parametrize("line", ["Add a run_id: column", "run_id: is now optional", "run_id:"])
def test_prose_names_no_run(line):
    assert run_ids(commit(line)) == []


@pytest.mark.parametrize(
    ("person", "expected"),
    [
        ("Claude <noreply@anthropic.com>", Agent("claude")),
        (
            "Claude Opus 4.7 (1M context) <noreply@anthropic.com>",
            Agent("claude", "Claude Opus 4.7"),
        ),
        ("Copilot <1+Copilot@users.noreply.github.com>", Agent("copilot")),
        ("Cursor Agent <cursoragent@cursor.com>", Agent("cursor")),
        ("Codex <noreply@openai.com>", Agent("codex")),
        ("Claude <claude@example.com>", None),
        ("Devin <devin@example.com>", None),
        ("dependabot[bot] <1+dependabot[bot]@users.noreply.github.com>", None),
    ],
)
def test_an_agent_is_known_as_author_or_co_author_and_a_namesake_is_not(person, expected):
    assert agent_of(commit(author=person)) == expected
    assert agent_of(commit(f"Co-authored-by: {person}")) == expected


def test_a_project_can_name_its_own_agents():
    assert agent_of(commit(author="Bot <helper@example.com>"), ["Helper@example"]) == Agent(
        "Helper"
    )
