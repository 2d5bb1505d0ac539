"""Each preset starts the real CLI, which the rig points at a scripted model."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from afterword.learning.trials import checkout
from afterword.learning.trials.agents import PRESETS
from tests.support import agents
from tests.support.tools import need_tool
from tests.support.trials import SKILL, troubled, write_book

# The rig gives Codex its endpoint as arguments, which a preset leaves to the user's own settings.
CODEX_SETTINGS = """mkdir -p ~/.codex
for word; do case $word in model*=*) echo "$word";; esac; done > ~/.codex/config.toml
"""


@pytest.mark.slow
@pytest.mark.parametrize("host", PRESETS)
def test_a_preset_gets_the_prompt_and_the_lesson_and_works_in_the_checkout(
    host, repo, cli, tmp_path, monkeypatch
):
    programs = need_tool(f"clis/node_modules/.bin/{host}").parent
    pattern = troubled(repo, cli)
    book = write_book(tmp_path / "book.jsonl", 1, prompt="Paint the shed -- 'blue'.")
    words = [sys.executable, "-m", "afterword", "patterns", "trial", pattern, "--json"]
    words += ["--book", str(book), "--agent", host]
    words += ["--model", "gemini-2.5-pro"] * (host == "gemini")
    # The rig starts this in the host's place, with the network and the variables that it needs.
    launcher = tmp_path / "tools" / "node_modules" / ".bin" / host
    launcher.parent.mkdir(parents=True)
    launcher.write_text(
        f"#!/bin/sh\n{CODEX_SETTINGS * (host == 'codex')}"
        "unset GEMINI_CLI_TRUST_WORKSPACE COPILOT_ALLOW_ALL\n"
        f"PATH={shlex.quote(str(programs))}:$PATH exec {shlex.join(words)}\n"
    )
    launcher.chmod(0o755)
    monkeypatch.setattr(agents, "need_tool", lambda _: launcher)
    work = [{"shell": f"grep proxy {SKILL} && touch done"}, {"say": "Done."}]
    run = agents.run_agent(host, repo, work * 2)
    data = json.loads(run.stdout)["data"]
    assert data["counts"] == "0 of 1 before, 1 of 1 after" and not data["results"][0]["note"]
    assert run.was_sent("Paint the shed -- 'blue'.") and run.was_sent("corporate proxy")
    assert not Path("done").exists()
    if host == "claude":
        (stored,) = Path(".afterword/measurements").glob("*.json")
        assert '"cost":"' in stored.read_text()


@pytest.mark.slow
@pytest.mark.skipif(not checkout.can_see_reads(), reason="files have no access times")
@pytest.mark.parametrize(("flags", "loaded"), [("", True), ("--bare", False)])
def test_whether_claude_code_loaded_its_instructions_shows_in_their_access_time(
    flags, loaded, repo, tmp_path, monkeypatch
):
    program = need_tool("clis/node_modules/.bin/claude")
    launcher = tmp_path / "tools" / "node_modules" / ".bin" / "claude"
    launcher.parent.mkdir(parents=True)
    launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(str(program))} {flags} "$@"\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(agents, "need_tool", lambda _: launcher)
    repo.commit("Start", {"a.txt": "a"})
    checkout.put_in(repo.path, {"CLAUDE.md": b"- Mind the zebra.\n"})
    checkout.watch(repo.path, ["CLAUDE.md"])
    run = agents.run_agent("claude", repo, [{"say": "Done."}])
    assert checkout.was_read(repo.path, ["CLAUDE.md"]) == bool(run.was_sent("zebra")) == loaded
