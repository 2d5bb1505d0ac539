"""The body of what we open: our text, a seal on it, and whatever people add below."""

import hashlib
import re

_SEAL = re.compile(r"<!-- afterword:end ([0-9a-f]{8}) -->")
_PATTERN_ID = re.compile(r"\s*Registry id: `([\w-]{1,40})`")
_TROUBLE = re.compile(r"## The pattern\s+> ([^\r\n]*)")
_RUNS = re.compile(r"(?m)^- Runs: (\d[\d,]{0,12})")
_CUT = "\n\n(Cut to fit.)"


def sealed(text: str, most: int) -> str:
    """At most `most` UTF-16 units, which is how Azure DevOps counts characters."""
    text, room = text.strip(), most - len(_with_seal(""))
    if units(text) > room:
        kept = text.encode("utf-16-le", "replace")[: 2 * max(room - len(_CUT), 0)]
        text = kept.decode("utf-16-le", "ignore").rpartition("\n")[0].rstrip() + _CUT
    return _with_seal(text)


def refreshed(body: str, text: str, most: int) -> str | None:
    """The body with `text` as our part. None if that is no change, or a person edited our part."""
    seal = _SEAL.search(body)
    if not seal or _digest(body[: seal.start()]) != seal[1]:
        return None
    theirs = body[seal.end() :]
    ours = sealed(text, most - units(theirs))
    return None if seal[0] in ours or not ours.startswith(text[:40].strip()) else ours + theirs


def pattern_id(body: str) -> str:
    return match[1] if (match := _PATTERN_ID.match(body)) else ""


def trouble(body: str) -> str:
    return match[1].strip() if (match := _TROUBLE.search(body)) else ""


def runs(body: str) -> int:
    return int(match[1].replace(",", "")) if (match := _RUNS.search(body)) else 0


def units(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def _with_seal(text: str) -> str:
    return f"{text}\n\n<!-- afterword:end {_digest(text)} -->"


def _digest(text: str) -> str:
    """Blind to white space, since a browser saves a body with other line ends."""
    return hashlib.sha256("".join(text.split()).encode(errors="replace")).hexdigest()[:8]
