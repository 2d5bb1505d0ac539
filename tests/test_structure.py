"""What `lint-imports` cannot see for itself."""

import ast
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "afterword"
# These try the whole product at once, so no one package is theirs.
ACROSS_PACKAGES = {"end_to_end", "faults", "limits", "privacy", "promises"}


def packages_imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


@pytest.mark.slow
def test_the_hook_is_forbidden_every_package_outside_the_standard_library():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    (forbidden,) = (
        contract["forbidden_modules"]
        for contract in settings["tool"]["importlinter"]["contracts"]
        if "afterword.hook" in contract.get("source_modules", ())
    )
    imported = {name for path in SOURCE.rglob("*.py") for name in packages_imported_by(path)}
    assert imported - sys.stdlib_module_names - set(forbidden) == {"afterword"}


def test_each_folder_of_tests_mirrors_a_package():
    tests = ROOT / "tests"
    folders = {path.parent.relative_to(tests) for path in tests.rglob("test_*.py")}
    strays = {folder.as_posix() for folder in folders if not (SOURCE / folder).is_dir()}
    assert strays <= ACROSS_PACKAGES
