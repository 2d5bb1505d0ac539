"""Name what happened to a file that cannot be read, in words that tell its owner what to mend."""

import re
from typing import Any

from afterword.core.errors import AfterwordError

_AS_TEXT = "Save it as plain text, in UTF-8."
_OTHER_FORMS = (
    (b"\x1f\x8b", "compressed with gzip", "Unpack it first."),
    (b"PK\x03\x04", "a zip archive or an office document", _AS_TEXT),
    (b"\xd0\xcf\x11\xe0", "an old office document", _AS_TEXT),
    (b"%PDF-", "a PDF", _AS_TEXT),
    (b"{\\rtf", "rich text (RTF)", _AS_TEXT),
    (b"PAR1\x15", "a Parquet file", _AS_TEXT),
    (b"\x89PNG", "an image", ""),
    (b"version https://git-lfs.", "a Git LFS pointer", "Run `git lfs pull`."),
)
_HIGH_BYTES = re.compile(rb"[\x80-\xff]{4,}")
# In Windows-1252: an ellipsis, quotes, a bullet, dashes and a no-break space, which may crowd.
_PUNCTUATION = frozenset(b"\x85\x91\x92\x93\x94\x95\x96\x97\xa0\xab\xbb")
_KANA = re.compile(rb"(?:\x82[\x9f-\xf1]|\x83[\x40-\x96]){2}")  # in Shift JIS
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){33}""")
_SLIPS = (
    (r"^(?:<{7} |={7}$|>{7} )", "it has the markers of a merge conflict"),
    (r"^\s*+```", "it has a code fence"),
    (r"\x00[^\x00]\x00[^\x00]", "it changes to UTF-16, as after `>>` in PowerShell"),
    (r"[\x00\x1a\ufeff]", "it has an invisible character"),
    (r"(?:^|[{\[,:=])\s*+[“”‘„]", "it has curly quotes"),
    (r"(?:^|[{\[,:=]) *+\xa0|\xa0[:=]", "it has a no-break space"),
    (r"^\s*+\[?\{?'[^']*+':", "it has single quotes, as Python prints them"),
)


def require_text(start: bytes, name: str) -> None:
    """Refuse a file whose first bytes show that it is something else."""
    for mark, what, remedy in _OTHER_FORMS:
        if start.startswith(mark):
            raise AfterwordError("not_text", f"{name} is not text: it is {what}.", remedy)


def require_western(data: bytes, name: str) -> None:
    """Refuse 8-bit text that Windows-1252 would garble, such as Windows-1251, GBK or Shift JIS.

    Western words do not have four different accented letters in a row. Which code page it is
    cannot be told safely, so it is not guessed.
    """
    high = len(data) - len(data.decode("ascii", "ignore"))
    if 5 * _stray_bytes(data) <= high:  # UTF-8, whole or with a little damage
        return
    runs = [run for run in _HIGH_BYTES.findall(data) if _stray_bytes(run)]
    if any(len(set(run) - _PUNCTUATION) >= 4 for run in runs) or _KANA.search(data):
        cause = f"{name} is in neither Unicode nor Windows-1252."
        raise AfterwordError("not_text", cause, "Save it as UTF-8.")


def _stray_bytes(data: bytes) -> int:
    return len(data) - len(data.decode("utf-8", "ignore").encode())


def slip_in(line: str) -> str:
    """A clause to follow a parser's own message about this line, or nothing."""
    found = (slip for pattern, slip in _SLIPS if re.search(pattern, line[:2_000].rstrip("\r\n")))
    return next((f"; {slip}" for slip in found), "")


def json_fault(error: Exception) -> str:
    """Why `json` failed, without the place."""
    if not hasattr(error, "doc"):
        return "too large or too deep"
    text, at, message = (getattr(error, name) for name in ("doc", "pos", "msg"))
    since = max(0, at - 200)
    start = max(since, text.rfind("\n", since, at) + 1)
    line = text[start : at + 200].partition("\n")[0]
    return str(message).removesuffix(" at").removesuffix(" starting") + slip_in(line)


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError, with the place and the slip."""
    import tomllib

    if _DEEP_KEY.search(text):  # `tomllib` takes quadratic time on one
        raise ValueError("a key has over 32 dots")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except ValueError as error:
        place = re.search(r"\(at line (\d+),", str(error))
        slip = slip_in(text.split("\n")[int(place[1]) - 1]) if place else ""
        raise ValueError(f"{error}{slip}") from None
