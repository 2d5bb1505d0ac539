import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

from afterword.core.errors import AfterwordError
from afterword.core.files import Lock
from afterword.environments import adder
from afterword.measure import Unfinished, measure, runner

AGENT = """
import json, os, time

def agent(context):
    with open("calls", "a") as calls:
        calls.write(f"{context.seed}\\n")
    if os.path.exists("trap") and len(open("calls").readlines()) == 10:
        with open("trap", "w") as trap:
            trap.write(str(os.getpid()))
        time.sleep(600)
    return context.seed % 2 and context.input["a"] + (context.input["b"] or 0)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_after_a_kill_no_finished_trial_is_lost_or_run_twice(how):
    Path("agent.py").write_text(AGENT)
    Path("trap").touch()
    line = [sys.executable, "-m", "afterword", "measure", "run", "agent.py:agent", "--json"]
    line += ["--example", "adder", "-r", "1"]
    interruptible = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(line, stdout=subprocess.PIPE, **interruptible) as first:
        while not Path("trap").read_text():
            assert first.poll() is None
            time.sleep(0.05)
        first.send_signal(getattr(signal, how))
    os.remove("trap")
    resumed = subprocess.run(line, capture_output=True, text=True)
    assert "Resuming: 57 of 72" in resumed.stderr
    calls = Path("calls").read_text().split()
    assert len(calls) == 25 and [seed for seed, n in Counter(calls).items() if n > 1] == [calls[9]]
    if how == "SIGKILL":
        whole = subprocess.run([*line, "--fresh"], capture_output=True, text=True)
        assert len({json.loads(run.stdout)["data"]["result_id"] for run in (resumed, whole)}) == 1


def test_a_torn_or_damaged_line_costs_only_its_own_trial():
    calls = []

    def agent(context):
        calls.append(1)
        return adder.add(context)

    with pytest.raises(Unfinished, match="limit of 5 trials"):
        measure(agent, adder.book(4), max_trials=5)
    (log,) = Path().glob(".afterword/measurements/plans/*/trials.log")
    assert json.loads(log.with_name("plan.json").read_text())["id"].startswith(log.parent.name)
    *lines, damaged, torn = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join([*lines, damaged.replace(b"null", b"true"), torn[:40]]))
    with pytest.raises(Unfinished) as stop:
        measure(agent, adder.book(4), max_trials=1)
    assert stop.value.remaining == {"agent": 8}
    assert measure(agent, adder.book(4))["agent"].counts.correct == 12 == len(calls) - 2


def test_one_plan_is_not_run_by_two_processes(monkeypatch):
    measure(adder.add, adder.book(2))
    monkeypatch.setattr(runner, "LOCK_SECONDS", 0.01)
    (lock,) = Path().glob(".afterword/measurements/plans/*/lock")
    with Lock(lock, 1), pytest.raises(AfterwordError, match="Another process"):
        measure(adder.add, adder.book(2), fresh=True)
