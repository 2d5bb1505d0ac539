"""The form of a command line: what it runs, and how that is launched."""

from __future__ import annotations

import re
from functools import lru_cache

from afterword.shell.classify import EDITS, LOOKS, classify_line

MAX_LINE = 600

_TOKEN = re.compile(r"""&&|\|\||[;|]|(?:[^\s;|&"']|&(?!&)|"[^"]*+"|'[^']*+')++""")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+=")
_PYTHON = re.compile(r"python[\d.]*+|py")
_DISCARD = re.compile(r" (?:2>&1|[2&]?> ?/dev/null)")
_FILTERS = frozenset({"tail", "head", "grep", "rg", "tee", "cat", "sort", "wc", "less"})
_PREPARING = frozenset({"cd", "pushd", "export", "source", ".", "unset", "nvm", "conda"})
_ASKING = frozenset(
    {"--help", "help", "--version", "--list", "--dry-run", "--collect-only", "--co"}
)
_WRAPPERS = frozenset({"sudo", "env", "npx", "bunx", "uvx", "xvfb-run", "corepack"})
_TWO_WORD_WRAPPERS = frozenset(
    [(tool, "run") for tool in ("uv", "poetry", "pipenv", "pdm", "hatch", "pixi", "pipx", "rye")]
    + [(tool, "exec") for tool in ("bundle", "pnpm", "npm", "yarn", "mise", "asdf")]
)
# They change what is printed, and never whether it works.
_COSMETIC = re.compile(r"-[qvxs]{1,3}|--(?:quiet|verbose|silent|no-header|(?:tb|color)=\w++)")


class Form:
    """`line` is the command less its output filters, and `is_filtered` says that it had some.

    The last step that does something gives `program` and `arguments`. `launcher` is what stands
    before the program (`uv run`, a folder), `setting` what prepares it (`cd web`, a variable's
    name), and `steps` are the earlier steps that do something.
    """

    __slots__ = (
        "arguments",
        "edits",
        "is_filtered",
        "launcher",
        "line",
        "looks",
        "program",
        "setting",
        "steps",
    )

    def __init__(self) -> None:
        self.line = self.program = ""
        self.arguments: tuple[str, ...] = ()
        self.launcher: tuple[str, ...] = ()
        self.setting: tuple[str, ...] = ()
        self.steps: tuple[str, ...] = ()
        self.is_filtered = self.edits = False
        self.looks = True

    @property
    def operands(self) -> tuple[str, ...]:
        return tuple([word for word in self.arguments if not word.startswith("-")])

    @property
    def verb(self) -> str:
        """The subcommand, target or script."""
        words = self.operands
        return words[1] if words[:1] == ("run",) and len(words) > 1 else "".join(words[:1])

    @property
    def gist(self) -> str:
        return f"{self.program} {self.verb}".strip()

    @property
    def parts(self) -> tuple[object, ...]:
        return self.steps, self.setting, self.launcher, self.program, self.arguments


def from_root(command: str, root: str) -> str:
    """The command with the checkout's own path left out, as it would read in any clone."""
    if len(root) < 2 or root not in command:
        return command
    for path in (root, f'"{root}"', f"'{root}'", root + "/"):
        command = command.removeprefix(f"cd {path} && ").removeprefix(f"cd {path}; ")
    return command.replace(f"cd {root}/", "cd ").replace(root + "/", "./")


def read_form(command: str) -> Form:
    """A script of several lines has no form that is worth teaching, and may edit anything."""
    return _read(command[: MAX_LINE + 1])


@lru_cache(maxsize=4096)
def _read(command: str) -> Form:
    is_long = len(command) > MAX_LINE
    form = Form()
    command = command.replace("\\\n", " ").strip()
    if "\n" in command or is_long:
        form.edits, form.looks = True, False
        return form
    form.line = _DISCARD.sub("", command)
    step: list[str] = []
    for token in _TOKEN.finditer(form.line + " ;"):
        word = token[0]
        if word not in ("&&", "||", ";", "|"):
            step.append(word)
            continue
        _add_step(form, step)
        step = []
        rest = form.line[token.end() :]
        following = "".join(rest.split(None, 1)[:1])
        hides_status = word == "||" or (word == "|" and following in _FILTERS)
        if hides_status or (word == ";" and following == "echo"):
            form.is_filtered = True
            if "&&" not in rest:
                form.line = form.line[: token.start()].strip()
                break
    return form


def _unwrapped(form: Form, words: list[str]) -> tuple[list[str], list[str]]:
    """The launcher, and the words that it runs. Variables that are set go into the form."""
    if words[:1] == ["export"]:
        words = words[1:]
    launcher: list[str] = []
    while words:
        first, name = words[0], words[0].rpartition("/")[2]
        second = "".join(words[1:2])
        if _ASSIGNMENT.match(first):
            form.setting += (first.partition("=")[0] + "=",)
            words = words[1:]
        elif name in ("time", "timeout"):
            words = words[1 + (name == "timeout") :]
        elif (name, second) in _TWO_WORD_WRAPPERS or (second == "-m" and _PYTHON.fullmatch(name)):
            launcher, words = [*launcher, first, second], words[2:]
        elif (
            (name in _WRAPPERS and second)
            or (name, second) == ("uv", "pip")
            or (name in ("sh", "bash", "zsh") and second[:1] not in "-")
            or (launcher and first.startswith("-"))
        ):
            launcher, words = [*launcher, first], words[1:]
        else:
            break
    return launcher, words


def _add_step(form: Form, words: list[str]) -> None:
    launcher, words = _unwrapped(form, words)
    if not words:
        return
    folder, _, name = words[0].rpartition("/")
    if words[0] in _PREPARING:
        form.setting += (" ".join(words),)
        return
    rest, kind = words[1:], classify_line(" ".join(words))
    edits = kind == EDITS
    # With a value, `-h` names a host.
    looks = kind == LOOKS or (not edits and (not _ASKING.isdisjoint(rest) or rest[-1:] == ["-h"]))
    form.edits |= edits
    if looks and not form.looks:
        return
    if not form.looks:
        form.steps += (form.gist,)
    form.looks = looks
    form.program, form.launcher = name, (*launcher, *([folder] if folder else []))
    form.arguments = tuple([word for word in rest if not _COSMETIC.fullmatch(word)])
