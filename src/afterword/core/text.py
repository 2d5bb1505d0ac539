"""Text as people save it, and text made safe to show."""

from __future__ import annotations

import codecs
import os
import stat

from afterword.core.errors import AfterwordError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

MAX_BYTES = 256 * 2**20
# UTF-32 comes first: its little-endian mark begins with UTF-16's.
BYTE_ORDER_MARKS = (
    (b"\xff\xfe\x00\x00", "utf-32-le"),
    (b"\x00\x00\xfe\xff", "utf-32-be"),
    (b"\xef\xbb\xbf", "utf-8"),
    (b"\xff\xfe", "utf-16-le"),
    (b"\xfe\xff", "utf-16-be"),
)
# The name of an error handler, for UTF-8 to which a Windows program has added.
OR_WINDOWS_1252 = "afterword.or_windows_1252"
# What DOS tools and fixed-size exports leave at a file's end.
PADDING = "\0\x1a"
_SHELL_SAFE = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@%+=:,./-_")


def sniff_encoding(data: bytes) -> tuple[bytes, str]:
    """The byte order mark that `data` starts with, and its encoding as far as its start shows."""
    for mark, encoding in BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return mark, encoding
    head = data[:200]
    if head[1::2].count(0) > len(head) // 4 and not head[::2].count(0):
        return b"", "utf-16-le"
    if head[::2].count(0) > len(head) // 4 and not head[1::2].count(0):
        return b"", "utf-16-be"
    return b"", "utf-8"


def decode(data: bytes) -> str:
    """Read UTF-8, UTF-16, UTF-32 or Windows-1252. Line ends are left as they are."""
    mark, encoding = sniff_encoding(data)
    data = data[len(mark) :]
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8":
            return data.decode(encoding, "replace")
        if not mark and is_windows_1252(data):
            return data.decode("cp1252", "replace")
        return data.decode(encoding, OR_WINDOWS_1252)


def is_windows_1252(data: bytes) -> bool:
    """Whether it has bytes above ASCII, and any that read as UTF-8 do so by accident.

    `é`, a no-break space and `»` make a Chinese character; accidents make no Latin letter or quote.
    """
    text = data.decode("utf-8", "ignore")
    stray = len(data) - len(text.encode())
    if stray <= len(text) - len(text.encode("ascii", "ignore")):
        return False
    return not any("\x80" <= c <= "\xff" or "\u2010" <= c <= "\u2026" for c in set(text))


def _or_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """A lone byte is a letter of Windows-1252; a longer fault is a character cut short."""
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.end]
    return stray.decode("cp1252", "replace") if len(stray) == 1 else "\ufffd", error.end


codecs.register_error(OR_WINDOWS_1252, _or_windows_1252)


def as_text(data: bytes, name: str) -> str:
    """What a user gave, with `\\n` line ends, or an error that says what it is instead."""
    from afterword.core import parse_errors

    parse_errors.require_text(data, name)
    if sniff_encoding(data) == (b"", "utf-8"):
        try:
            data.decode()
        except UnicodeDecodeError as error:
            parse_errors.require_western(
                data[max(0, error.start - 2**19) : error.start + 2**19], name
            )
    return unix_lines(decode(data).lstrip("\ufeff").rstrip(PADDING))


def read_text(path: str | os.PathLike[str], limit: int = MAX_BYTES) -> str:
    return as_text(read_bytes(path, limit), os.fspath(path))


def read_bytes(path: str | os.PathLike[str], limit: int = MAX_BYTES) -> bytes:
    """A user's file, or an error that names the cause."""
    try:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise _too_large(os.fspath(path), limit)
            return read_bounded(file, os.fspath(path), limit)
    except OSError as error:
        raise AfterwordError(
            "unreadable", f"Cannot read {os.fspath(path)}: {error.strerror}."
        ) from error


def read_found(path: str, limit: int) -> str:
    """As `read_text`, for a file that the user did not name: nobody would write to a pipe there."""
    if os.path.exists(path) and stat.S_ISFIFO(os.stat(path).st_mode):
        raise AfterwordError("unreadable", f"Cannot read {path}: it is a pipe, not a file.")
    return read_text(path, limit)


def read_bounded(file: IO[bytes], name: str, limit: int = MAX_BYTES) -> bytes:
    """All of a stream that may never end, such as a pipe or a device."""
    chunks, size = [], 0
    while chunk := file.read(2**16):
        chunks.append(chunk)
        if (size := size + len(chunk)) > limit:
            raise _too_large(name, limit)
        if len(chunk) < 2**16:  # the end; a terminal would wait for a second Ctrl-D
            break
    return b"".join(chunks)


def _too_large(name: str, limit: int) -> AfterwordError:
    return AfterwordError("too_large", f"{name} is over {limit:,} bytes.")


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def printable(text: str, limit: int = 200) -> str:
    """Someone else's text as one bounded line, with its control characters escaped."""
    line = " ".join(text[: limit * 8].split())
    if not line.isprintable():
        line = "".join([c if c.isprintable() else ascii(c)[1:-1] for c in line])
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def from_here(path: str) -> str:
    """A path to show: from the working folder, unless it is on another of Windows's drives."""
    try:
        return os.path.relpath(path)
    except ValueError:
        return path


def command(*words: str) -> str:
    """A POSIX shell command in which each word stays one word."""
    return " ".join(
        [
            word
            if word and _SHELL_SAFE.issuperset(word)
            else "'" + word.replace("'", "'\\''") + "'"
            for word in words
        ]
    )


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 run`, `1,200 runs`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
