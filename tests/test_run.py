"""`./run`, on a project that is built in place, so that no package is fetched."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.tools import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="its stand-ins are POSIX scripts")

PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import zipfile

def build_editable(folder, *_, **__):
    name, about = "afterword-1-py3-none-any.whl", "afterword-1.dist-info"
    with zipfile.ZipFile(f"{folder}/{name}", "w") as wheel:
        wheel.writestr("afterword.py", "import sys; print(*sys.argv[1:])")
        wheel.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\\nName: afterword\\nVersion: 1")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
        wheel.writestr(f"{about}/RECORD", "")
    return name
"""


@pytest.fixture
def clone(tmp_path):
    folder = tmp_path / "Zoë's clone"
    folder.mkdir()
    shutil.copy(ROOT / "run", folder)
    (folder / "pyproject.toml").write_text(PROJECT)
    (folder / "backend.py").write_text(BACKEND)
    (folder / "constraints.txt").touch()
    return folder


def run(clone, without=(), **variables):
    for module in without:
        (clone / f"{module}.py").write_text("raise SystemExit(1)")
    env = {"PATH": "", "PYTHONPATH": str(clone) if without else "", "PIP_NO_INDEX": "1"}
    command = [sys.executable, clone / "run", "demo", "a b"]
    return subprocess.run(command, env=os.environ | env | variables, capture_output=True, text=True)


@pytest.mark.slow
def test_it_installs_once_and_again_when_its_python_is_gone(clone):
    first, second = run(clone), run(clone)
    assert (first.stdout, "Installing" in first.stderr) == ("demo a b\n", True), first.stderr
    assert (second.stdout, second.stderr) == ("demo a b\n", "")
    for link in clone.glob(".venv/bin/python*"):
        link.unlink()
        link.symlink_to(clone / "uninstalled")
    assert run(clone).stdout == "demo a b\n"


@pytest.mark.slow
def test_a_pin_that_cannot_be_met_is_let_go(clone):
    (clone / "constraints.txt").write_text("afterword==2\n")
    done = run(clone)
    assert done.stdout == "demo a b\n" and "Trying again" in done.stderr


@pytest.mark.slow
def test_with_no_installer_it_names_the_package_that_has_one(clone):
    done = run(clone, without=("ensurepip", "pip"))
    assert done.returncode == 1 and "python3-venv" in done.stderr
