"""A Markdown file as lines that give back its very bytes, whatever its encoding and line ends."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from afterword.core.errors import AfterwordError
from afterword.core.fences import fences
from afterword.core.text import encoding_of

_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]++")


@dataclass(frozen=True, slots=True)
class Document:
    """Each line keeps its own end. `newline` is the end that new lines take."""

    lines: tuple[str, ...]
    newline: str
    mark: bytes
    encoding: str

    @classmethod
    def read(cls, data: bytes) -> "Document":
        mark, encoding = encoding_of(data, "It")
        if mark and data.startswith(mark * 2):  # a tool added one without looking
            mark *= 2
        data = data[len(mark) :]
        try:
            text = data.decode(encoding, _errors(encoding))
        except UnicodeDecodeError:
            raise AfterwordError("unreadable", f"It is not whole {encoding} text.") from None
        lines = tuple(_LINE.findall(text))
        newline = line_end(lines[0]) if lines else ""
        return cls(lines, newline or "\n", mark, encoding)

    def write(self, lines: Sequence[str]) -> bytes:
        return self.mark + "".join(lines).encode(self.encoding, _errors(self.encoding))

    def storable(self, text: str) -> str:
        """`text` with `?` for each character that this file's encoding lacks."""
        return text.encode(self.encoding, "replace").decode(self.encoding)

    @property
    def body_start(self) -> int:
        """The index of the first line after the front matter; 0 if there is none."""
        filled = (n for n, line in enumerate(self.lines) if line.strip())
        if (first := next(filled, None)) is None or self.lines[first].rstrip() != "---":
            return 0
        return next((n + 1 for n in filled if self.lines[n].rstrip() == "---"), 0)

    def prose(self) -> list[int]:
        """The indexes of the body's lines outside code fences. An unclosed fence is no fence."""
        start = self.body_start
        body = "".join(line.rstrip("\r\n") + "\n" for line in self.lines[start:])
        fenced = {
            start + number
            for fence in fences(body)
            if fence.is_closed
            for number in range(
                fence.line, fence.line + body.count("\n", fence.start, fence.end) + 1
            )
        }
        return [number for number in range(start, len(self.lines)) if number not in fenced]


def line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding in ("utf-8", "cp1252") else "surrogatepass"
