"""Make an agent's words inert wherever they land: a skill, instructions or a pull request."""

import re
import unicodedata
from typing import Literal

from afterword.core.redact import redact

# Claude Code expands a skill as a template (https://code.claude.com/docs/en/skills), and a forge
# acts on mentions and references. Each is broken visibly, and so that a reader still follows it.
_LIVE = [
    (re.compile(pattern), inert)
    for pattern, inert in (
        (r"~{3,}", "~"),
        (r"(?<!-)-{2,}+!?>", "->"),
        (r"<([A-Za-z/][^<>]{0,60})>", r"‹\1›"),
        (r"<(?=[A-Za-z/!?])", "‹"),
        (r"!(?=[`\[\d])", "! "),
        (r"\$(?=ARGUMENTS|[\d{a-z])", "$ "),
        (r"(?<![A-Za-z0-9])@(?=\S)", "(at)"),
        (r"#(?=\d)", "# "),
        (r"(?i)(?<![a-z0-9])(gh)-(?=\d)", r"\1 "),
        (r"(/(?:issues|pulls?)/)(?=\d)", r"\1 "),
        (r"\](?=[(\[])", "] "),
        (r"&(?=[A-Za-z]{2,30};|#x)", "& "),
    )
]
_INVISIBLE = ("Cc", "Cf", "Cs", "Co")

Place = Literal["anywhere", "skill", "instructions"]

# These stand in for a sign that is to be kept. `_visible` has taken any such out of the text.
_AT, _DOLLAR = "\ue000", "\ue001"
_CURLY = str.maketrans("“”„＂", '""""')
_EXPANDS = re.compile(r"[$'\\]")
_BACKTICKS = re.compile(r"`{2,}")
_PACKAGE = re.compile(r"(?<!\S)@([a-z][\w-]{0,60}+/[\w./-]{0,120}\w)(?=[.,;:!?)]{0,3}(?:\s|$))")
_WORD = re.compile(r"""(?:[^\s"']|"[^"]*+"|'[^']*+'|["'].*+)++""")
_PLAIN_WORD = re.compile(r"@[\w./@^=:+,-]++")
_NAMED = re.compile(r"(?<!\s)@(?=[\w-]{1,60}+[/.]\w)")
_BRACED = re.compile(r"\$\{(?!CLAUDE_)([A-Za-z_]\w{0,60}+)\}(?![\w\[])")
_REDIRECT = re.compile(r"(?<=\s)<(?=[A-Za-z/][^<>]{0,200}+$)")
# A skill that declares an argument of that name puts it in a variable's place, and it may be empty.
# So none is kept whose going would bring `!` up to a backtick, or a space up to `@`.
_UNLESS = r"(?<!!)\$(?!ARGUMENTS|\{CLAUDE_|[\w{}$]{0,80}+@)"
_VARIABLE = {"skill": re.compile(_UNLESS + "(?=[a-z])"), "instructions": re.compile(_UNLESS)}


def neutralise(text: str, limit: int = 300, place: Place = "anywhere") -> str:
    """One redacted line of at most `limit` characters that runs, expands and pings nothing.

    Given the `place` where an agent will read it, commands in backticks stay runnable if they can.
    """
    # The margin lets the redactor see the whole of a secret that the limit would cut.
    line = " ".join(redact(_visible(text[: limit + 8_000])).split())
    line = _BACKTICKS.sub("`", line)
    if place != "anywhere" and "\\`" not in line:  # an escaped backtick opens no span
        line = _keep_commands(line, place)
    for pattern, inert in _LIVE:
        line = pattern.sub(inert, line)
    if len(line) > limit:
        cut = line[: limit - 1]
        line = (cut.rpartition(" ")[0] if " " in cut[limit // 2 :] else cut) + "…"
    if line.count("`") % 2:  # it would pair with a backtick of whatever follows
        head, _, tail = line.rpartition("`")
        if _AT in tail or _DOLLAR in tail:  # the cut left them outside their span
            tail = tail[: min(tail.find(s) for s in (_AT, _DOLLAR) if s in tail)] + "…"
        line = f"{head}'{tail}"
    return line.replace(_AT, "@").replace(_DOLLAR, "$")


def quoted(text: str, limit: int = 300, place: Place = "anywhere") -> str:
    """Neutral text in double quotes, which nothing in it can close."""
    parts = neutralise(text, limit, place).translate(_CURLY).split("`")
    # To a shell the two kinds of quotes differ, but only around a variable or another quote.
    parts[1::2] = [
        part.replace('"', '\\"' if _EXPANDS.search(part) else "'") for part in parts[1::2]
    ]
    parts[::2] = [prose.replace('"', "'") for prose in parts[::2]]
    return f'"{"`".join(parts)}"'


def _keep_commands(line: str, place: Place) -> str:
    parts = line.split("`")
    if len(parts) % 2 == 0:
        return line
    parts[1::2] = [_runnable(command, place) for command in parts[1::2]]
    if place == "instructions":  # only a skill is a template
        parts[::2] = [_VARIABLE[place].sub(_DOLLAR, prose) for prose in parts[::2]]
    parts[::2] = [_PACKAGE.sub(rf"`{_AT}\1`", prose) for prose in parts[::2]]
    kept = "`".join(parts)
    return line if "``" in kept else kept


def _runnable(command: str, place: Place) -> str:
    """The same command to a shell, in a form that no host acts on.

    Claude Code takes `@path` after a space for a file to attach, even in a code span. No host does
    so after a quote.
    """
    command = _WORD.sub(lambda w: f'"{w[0]}"' if _needs_quotes(w) else w[0], command)
    if place == "skill":
        command = _BRACED.sub(r"$\1", command)
    command = _VARIABLE[place].sub(_DOLLAR, command)
    return _REDIRECT.sub("< ", _NAMED.sub(_AT, command))


def _needs_quotes(word: re.Match[str]) -> bool:
    return bool(word.start() and _PLAIN_WORD.fullmatch(word[0]) and _NAMED.match(word[0]))


def _visible(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c for c in text if c.isspace() or unicodedata.category(c) not in _INVISIBLE)
