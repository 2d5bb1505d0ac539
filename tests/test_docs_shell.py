"""The manual's shell examples, each page's in order, in a project with the files that they name."""

import os
import re
import shlex
import subprocess
import sys
import sysconfig

import pytest

from tests.support.lessons import report
from tests.support.pages import PAGES, name, shell_lines

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the examples are POSIX shell")

# The benchmarks' own tests run their page's commands.
RUN = [p for p in PAGES if shell_lines(p, run_only=True) and p.name != "benchmarks.md"]
TABLE = "scenario,correct\n" + "".join(f"s{n},{n % 2}\n" for n in range(8))
ANSWER = "def answer(context):\n    return context.input * 2\n"
FILES = {
    "CLAUDE.md": "# Notes\n",
    "uv.lock": "version = 1\n",
    "vendor/afterword/pyproject.toml": "",
    **dict.fromkeys(
        ("trials.csv", "before.csv", "after.csv", "baseline.csv", "results.csv"), TABLE
    ),
    "old.py": ANSWER,
    "new.py": ANSWER.replace("* 2", "+ context.input"),
    "cases.csv": "input,expected\n1,2\n2,4\n",
    "agent.sh": "#!/bin/sh\ncat\n",
    "tasks.jsonl": '{"input": "a", "expected": "a"}\n{"input": "b", "expected": "b"}\n',
    "outputs.jsonl": '{"id": 1, "task": "Add 2 and 2.", "output": "4", "kind": "answer"}\n',
}
A_TASK = {
    "shop.py": "TAX = 2\n",
    "test_shop.py": "import shop\n\n\ndef test_tax():\n    assert shop.TAX == 2\n",
}


@pytest.mark.slow
@pytest.mark.parametrize("page", RUN, ids=name)
def test_the_shell_examples_run(page, repo, cli, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])
    repo.commit("Add what the examples name", FILES)
    repo.commit("Charge tax on each order", A_TASK)
    (repo.path / "agent.sh").chmod(0o755)
    pattern = report(cli)
    for shown in shell_lines(page, run_only=True):
        line = re.sub(r"\bp-[0-9a-f]{8}\b", pattern, shown)
        words = shlex.split(line, comments=True)
        # Any other line could install something, or reach a real service.
        assert words[0] in ("afterword", "echo", "git"), f"mark it as not run: {shown}"
        if words[0] == "afterword" and not re.search("[|$<>]", line):
            done = cli(*words[1:])  # in this process, which is quicker
            assert done.status == 0, (shown, done.err)
        else:
            env = {**os.environ, "GITHUB_STEP_SUMMARY": "summary.md"}
            done = subprocess.run(line, shell=True, env=env, input=b"", capture_output=True)
            assert done.returncode == 0, (shown, done.stderr)
