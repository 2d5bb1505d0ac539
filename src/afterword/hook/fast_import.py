"""Start quickly. These tricks are for a process that lives a few milliseconds, and no other.

Most of a quiet call is the import of some fifty small modules, and most of that is the import
system's bookkeeping. This loads their compiled files directly, with the same check that they are
current. In any doubt it steps aside, and Python does as it always does.
"""

import builtins
import gc
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType, ModuleType
    from typing import Any

_FAST = (
    "afterword.core",
    "afterword.guidance",
    "afterword.hook",
    "afterword.hosts",
    "afterword.shell",
    "afterword.signs",
)
_SOURCES = __file__[: -len("afterword/hook/fast_import.py")]
_SUFFIX = f".{sys.implementation.cache_tag}.pyc"
_MAGIC = getattr(sys.modules.get("_frozen_importlib_external"), "MAGIC_NUMBER", b"")
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_MAX_BYTES = 2**16  # a larger buffer would be mapped and unmapped for each file
_usual_import = builtins.__import__


def install() -> None:
    gc.disable()
    if _MAGIC and not sys.flags.optimize and sys.pycache_prefix is None:
        builtins.__import__ = _import  # type: ignore[assignment]


def _import(
    name: str,
    globals: "Any" = None,
    locals: "Any" = None,
    fromlist: "Sequence[str]" = (),
    level: int = 0,
) -> "ModuleType":
    if not level and name.startswith(_FAST) and (module := _load(name)):
        if fromlist and "__path__" not in vars(module):
            return module
        for member in fromlist or ():
            if member not in vars(module):
                _load(f"{name}.{member}")
    return _usual_import(name, globals, locals, fromlist, level)


def _load(name: str) -> "ModuleType | None":
    if name in sys.modules:
        return sys.modules[name]
    package, _, member = name.rpartition(".")
    if (parent := _load(package)) is None:
        return None
    stem = place = _SOURCES + name.replace(".", os.sep)
    if (code := _compiled(stem) or _compiled(stem := f"{place}{os.sep}__init__")) is None:
        return None
    module = sys.modules[name] = type(sys)(name)
    module.__file__ = stem + ".py"
    if stem != place:
        module.__path__ = [place]
    try:
        exec(code, vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    setattr(parent, member, module)
    return module


def _compiled(stem: str) -> "CodeType | None":
    """The code in a compiled file whose header has its source's time and size (PEP 552)."""
    folder, _, name = stem.rpartition(os.sep)
    try:
        source = os.stat(stem + ".py")
        descriptor = os.open(f"{folder}{os.sep}__pycache__{os.sep}{name}{_SUFFIX}", _READ)
        data = os.read(descriptor, _MAX_BYTES)
        os.close(descriptor)
        stamp = int(source.st_mtime) & 0xFFFFFFFF | source.st_size << 32
        is_current = data[:16] == _MAGIC + bytes(4) + stamp.to_bytes(8, "little")
        return marshal.loads(data[16:]) if is_current else None
    except (OSError, ValueError, EOFError):
        return None
