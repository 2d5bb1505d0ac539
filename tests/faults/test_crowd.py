import subprocess
import sys
from contextlib import ExitStack

import pytest

from afterword.store import events
from afterword.store.project import open_project

pytestmark = pytest.mark.slow

AGENT = """
import json, sys
from afterword import emit
from afterword.cli.main import run
from afterword.core import journal
from afterword.core.paths import find_places
from afterword.hook.main import respond

name, reads = sys.argv[1], sys.argv[2] == "0"
print(flush=True)
sys.stdin.read()
start = {"session_id": name, "cwd": find_places().root, "hook_event_name": "SessionStart"}
respond(["--host", "claude"], json.dumps(start).encode())
for number in range(3):
    emit(run_id=f"{name}-{number}", confidence=4, accuracy=4, completeness=4)
    assert journal.append(find_places(), *[{"kind": "probe", "run_id": name}] * 10)
sys.exit(run(["signals", "list"]) if reads else 0)
"""


def test_32_agents_in_8_worktrees_lose_nothing(repo, cli):
    repo.commit("Use afterword", {"afterword.toml": ""})
    with ExitStack() as stack:
        agents = []
        for tree in range(8):
            folder = repo.path.with_name(f"tree{tree}")
            repo.git("worktree", "add", "-q", folder)
            for seat in range(4):  # one in each worktree also reads, racing to create the store
                command = [sys.executable, "-c", AGENT, f"a{tree}{seat}", str(seat)]
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
                agents.append(stack.enter_context(subprocess.Popen(command, cwd=folder, **pipes)))
        for agent in agents:
            agent.stdout.readline()
        for agent in agents:
            agent.stdin.close()
        for agent in agents:
            agent.stdout.read()
        assert [agent.wait() for agent in agents] == [0] * 32
    assert len({s["run_id"] for s in cli("signals", "list", "--all", "--json").data}) == 96
    with open_project() as project:
        assert len(events.events(project.store, kinds=["probe"])) == 960
