"""After `patterns apply`, the lesson is in what each real CLI sends to its model."""

import json
import os

import pytest

from tests.support import transcripts
from tests.support.agents import HOSTS, run_agent
from tests.support.lessons import FIX, report

pytestmark = pytest.mark.slow

NAMED = json.dumps({"context": {"fileName": ["AGENTS.md"]}})
# The files, the links, and where the lesson should go.
LAYOUTS = {
    "nothing": ({}, {}, ["AGENTS.md", "GEMINI.md"]),
    "apart": (
        {".claude/CLAUDE.md": "Be brief.\n", ".gemini/settings.json": NAMED},
        {},
        ["AGENTS.md", ".claude/CLAUDE.md"],
    ),
    "joined": (
        {"docs/rules.md": "Be brief.\n", "CLAUDE.md": "See @AGENTS.md.\n"},
        {"AGENTS.md": "docs/rules.md", "GEMINI.md": "AGENTS.md"},
        ["docs/rules.md"],
    ),
}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_lesson_reaches_the_model(repo, cli, layout, host):
    files, links, wanted = LAYOUTS[layout]
    for name, text in files.items():
        repo.write(name, text)
    for name, target in links.items():
        os.symlink(target, repo.path / name)
    assert cli("init", *(f"--host={name}" for name in HOSTS)).status == 0
    report(cli)
    (applied,) = cli("patterns", "apply", "--json").data
    assert [edit["path"] for edit in applied["edits"]] == wanted

    # With the hook off, the lesson cannot have come through the briefing.
    run = run_agent(host, repo, [{"say": "Done."}], env={"AFTERWORD_DISABLE": "1"})
    assert run.was_sent(FIX)


@pytest.mark.parametrize("host", ["claude", "gemini", "copilot"])
def test_a_command_arrives_runnable_and_imports_no_file(repo, cli, host):
    repo.write("private/notes.md", "Not for the model.\n")
    wish = "remember: send it with `upload $target @private/notes.md --now`"
    transcripts.write(host, repo.path, "s1", [("prompt", wish)])
    cli("review", "--history")
    cli("patterns", "apply")
    run = run_agent(host, repo, [{"say": "Done."}])
    assert run.was_sent('`upload $target "@private/notes.md" --now`')
    assert not run.was_sent("Not for the model.")
