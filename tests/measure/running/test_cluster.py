import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from afterword.core.errors import AfterwordError
from afterword.environments import adder
from afterword.measure import measure
from tests.support.tools import need_program, unavailable

pytestmark = pytest.mark.slow

# Ray looks up a route to a public address as it starts, so it gets a network with only loopback.
# The process namespace ends every one of its processes when the script ends.
UNSHARE = ["--user", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
UNSHARE += ["--uts"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    if importlib.util.find_spec("ray") is None:
        unavailable("the Python package ray")
    need_program("ip")
    unshare = [need_program("unshare"), *UNSHARE]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        unavailable("a network namespace")
    folder = tmp_path_factory.mktemp("ray")
    script = Path(__file__).with_name("two_nodes.py")
    ended = subprocess.run(
        [*unshare, sys.executable, script, folder / "found.json"],
        cwd=folder,
        env={k: v for k, v in os.environ.items() if "proxy" not in k.lower()}
        | {"RAY_USAGE_STATS_ENABLED": "0"},
        capture_output=True,
        text=True,
        timeout=500,
    )
    assert ended.returncode == 0, ended.stderr[-4000:]
    return json.loads((folder / "found.json").read_text())


def test_two_ray_nodes_give_the_same_result_as_one_machine(runs):
    local, ray = runs["local"], runs["ray"]
    assert 0 < local["correct"] < 20 and local["endings"] == {"returned": 20, "crashed": 4}
    assert ray["result"] == local["result"]
    assert set(ray["nodes"]) == {"first", "second"} and len(ray["nodes"]) == 24


def test_a_killed_node_changes_no_result(runs):
    killed = runs["killed"]
    assert any("was lost" in notice for notice in killed["notices"])
    assert killed["nodes"].count("first") == 24 and "second" in killed["nodes"]
    assert killed["result"] == runs["local"]["result"]


def test_without_ray_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(AfterwordError, match=r"`ray` extra.*ray>="):
        measure(adder.add, adder.book(), ray=True)
