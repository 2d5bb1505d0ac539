import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def victim(tmp_path_factory):
    """`victim(ARGS, kill_at=N)` or `file_bytes=N` runs a command here, in another process."""
    if sys.platform != "linux":
        pytest.skip("forking with these libraries loaded is safe only on Linux")
    scratch = str(tmp_path_factory.mktemp("scratch"))
    program = [sys.executable, str(Path(__file__).with_name("victim.py"))]
    with subprocess.Popen(
        program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=scratch
    ) as child:

        def order(args, **fault):
            place = {"cwd": os.getcwd(), "env": dict(os.environ), "scratch": scratch}
            print(json.dumps({"args": args, **place, **fault}), file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())

        yield order


@pytest.fixture
def doctor(cli, monkeypatch):
    """The problems that `doctor` names, as one text."""
    monkeypatch.setattr("afterword.setup.doctor.CALLS", 1)
    return lambda: "\n".join(issue["message"] for issue in cli("doctor", "--json").json["issues"])
