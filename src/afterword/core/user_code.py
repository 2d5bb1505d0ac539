"""The one loader of a user's Python file. The caller says what a failure in it means."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType


def run_file(path: str, name: str = "") -> ModuleType:
    """Run the file as a module, by default under a name that no import statement would find.

    It is compiled afresh: the bytecode cache would leave a `__pycache__` in the repository, and
    misses an edit of the same size in the same second.
    """
    name = name or f"afterword_user_{os.path.splitext(os.path.basename(path))[0]}"
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)
    module = sys.modules[name] = type(sys)(name)
    module.__file__, module.__package__ = path, name.rpartition(".")[0]
    try:
        exec(code, vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module
