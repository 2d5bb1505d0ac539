import os
import shlex
import subprocess
import sys
import time

import pytest

from afterword.core.clock import Deadline
from afterword.core.paths import find_places
from afterword.core.settings import Settings
from afterword.hook import flush, main
from tests.support.hooks import Agent, set_up

EMIT = ("signals", "emit", "--confidence", 4, "--accuracy", 4, "--completeness", 4)
HANGS = """
import os, subprocess, sys, time
class Shelf:
    def send(self, documents):
        deaf = "import signal, time; signal.signal(15, signal.SIG_IGN); print(); time.sleep(600)"
        child = subprocess.Popen([sys.executable, "-uc", deaf], stdout=subprocess.PIPE)
        child.stdout.readline()
        with open("pids.new", "w") as file:
            file.write(f"{os.getpid()} {child.pid}")
        os.rename("pids.new", "pids")
        time.sleep(600)
"""
KILLED = f"""#!/bin/sh
exec {shlex.quote(sys.executable)} -P -c "
import os
from afterword.cli.main import run
from afterword.store import outbox
$AT = lambda *_: os.kill(os.getpid(), 9)
run(['signals', 'push'])"
"""


@pytest.fixture
def pushes(monkeypatch):
    """The pushes that were started. They get all the time they need on a busy machine."""
    started, push = [], flush._push
    monkeypatch.setattr(main, "_WORK_SECONDS", 120)
    monkeypatch.setattr(flush, "_push", lambda *args: started.append(args) or push(*args))
    return started


@pytest.mark.slow
def test_a_sessions_end_delivers_what_is_new(repo, cli, tmp_path, monkeypatch, pushes):
    monkeypatch.setenv("AFTERWORD_SHARE_FOLDER", str(tmp_path / "team"))
    set_up(repo)
    repo.write("afterword/__main__.py", "raise SystemExit('the project ran its own code')")
    repo.write("afterword/__init__.py", "")
    cli(*EMIT)

    Agent(repo).end()
    Agent(repo, session="s2").end()

    assert (len(os.listdir(tmp_path / "team")), len(pushes)) == (1, 1)


@pytest.mark.slow
@pytest.mark.parametrize("is_sent", [False, True])
def test_what_a_push_had_no_time_for_goes_once_at_the_next_end(
    is_sent, repo, cli, tmp_path, monkeypatch, pushes
):
    monkeypatch.setenv("AFTERWORD_SHARE_FOLDER", str(tmp_path / "team"))
    set_up(repo)
    cli(*EMIT)
    with monkeypatch.context() as patch:  # it is killed before it sends, or before it notes that
        patch.setattr(sys, "executable", str(repo.write("killed", KILLED)))
        os.chmod(sys.executable, 0o755)
        patch.setenv("AT", "outbox.mark" if is_sent else "outbox.waiting")
        Agent(repo).end()
    assert len(list(tmp_path.glob("team/*"))) == is_sent

    Agent(repo, session="s2").end()

    assert (len(os.listdir(tmp_path / "team")), len(pushes)) == (1, 2)
    assert cli("signals", "push", "--dry-run", "--json").data["waiting"] == 0


@pytest.mark.parametrize("settings", [None, "", '[share]\nfolder = "../team"\n'])
def test_nothing_starts_unless_the_project_is_set_up_and_the_user_named_a_transport(
    settings, repo, cli, monkeypatch, pushes
):
    cli(*EMIT)
    if settings is None:
        monkeypatch.setenv("AFTERWORD_SHARE_FOLDER", "../team")
    else:
        set_up(repo, settings)
    Agent(repo).end()
    assert pushes == []


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="asks ps")
def test_a_push_that_hangs_is_ended_with_all_that_it_started(repo, cli, monkeypatch):
    monkeypatch.setenv("AFTERWORD_SHARE_ADAPTER", f"{repo.write('shelf.py', HANGS)}:Shelf")
    cli(*EMIT)
    wait = subprocess.Popen.wait

    def run_out_once_it_hangs(child, timeout=None):
        while timeout and not (repo.path / "pids").exists() and child.poll() is None:
            time.sleep(0.05)
        return wait(child, timeout and 0.01)

    with monkeypatch.context() as patch:
        patch.setattr(subprocess.Popen, "wait", run_out_once_it_hangs)
        flush.flush(Settings(find_places()), Deadline(120))

    ask = ["ps", "-o", "stat=", "-p", (repo.path / "pids").read_text().replace(" ", ",")]
    patience = Deadline(5)
    while subprocess.run(ask, capture_output=True, text=True).stdout.strip("Zs \n"):
        assert not patience.passed()
    assert cli("signals", "push", "--dry-run", "--json").data["waiting"] == 1
