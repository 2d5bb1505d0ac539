"""An instruction file as the passages that an agent reads."""

import re
from dataclasses import dataclass

from afterword.core.errors import AfterwordError
from afterword.skills.document import Document
from afterword.skills.readers import without_comments

MAX_CHARACTERS = 2_000
_SPAN = re.compile(r"`([^`]++)`")
_BAN = re.compile(
    r"(?i)(?:\b(?:never|not|avoid|instead of|rather than)|n['’]t)\W{1,4}"
    r"(?:(?:use|using|run|running|call|pass|with|bare|plain|the|a) ){0,2}(?:`[^`]+`,? (?:or )?)*$"
)
_ITEM = re.compile(r"\s*+(?:[-*+]\s|\d{1,3}[.)]\s|#{1,6}\s|\|)")


@dataclass(frozen=True, slots=True)
class Passage:
    """A paragraph, a list item, or a line of a code block, which is then in backticks.

    `line` counts from 1, and `source` is that line as it stands in the file.
    """

    path: str
    line: int
    text: str
    source: str
    is_code: bool = False

    @property
    def spans(self) -> list[tuple[str, bool]]:
        """What it has in backticks, each with whether the words before it forbid it."""
        return [
            (
                match[1].strip(),
                bool(_BAN.search(self.text, max(0, match.start() - 80), match.start())),
            )
            for match in _SPAN.finditer(self.text)
            if match[1].strip()
        ]


def passages(path: str, data: bytes) -> list[Passage]:
    """Front matter, comments and headings are left out."""
    try:
        document = Document.read(data)
    except AfterwordError:
        return []
    sources = [line.rstrip("\r\n") for line in document.lines]
    prose = set(document.prose())
    blocks: dict[int, str] = {}
    opened: int | None = None
    for number, line in enumerate(without_comments("\n".join(sources)).split("\n")):
        if number < document.body_start or not line.strip():
            opened = None
        elif number not in prose:
            opened = None
            if not line.strip().startswith(("```", "~~~", "#")):
                blocks[number] = f"`{line.partition(' #')[0].strip().lstrip('$ ')}`"
        elif line.startswith("#"):
            opened = None
        elif (item := _ITEM.match(line)) or opened is None:
            blocks[opened := number] = line[item.end() if item else 0 :].strip()
        elif len(blocks[opened]) < MAX_CHARACTERS:
            blocks[opened] += " " + line.strip()
    return [
        Passage(path, number + 1, text[:MAX_CHARACTERS], sources[number], number not in prose)
        for number, text in blocks.items()
    ]
