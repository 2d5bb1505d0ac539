"""A page as plain blocks. All text in it is text: a renderer escapes every string."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from afterword.core.estimate import Estimate
from afterword.core.redact import redact


@dataclass(frozen=True, slots=True)
class Code:
    text: str


@dataclass(frozen=True, slots=True)
class Link:
    text: str
    anchor: str
    is_part: bool = False  # of the row above


@dataclass(frozen=True, slots=True)
class Plot:
    """An estimate drawn on `scale`. `tone` is good, bad or plain: what a high value would be."""

    estimate: Estimate
    tone: str = "plain"
    scale: tuple[float, float] | None = (0.0, 1.0)
    spec: str = ".3f"

    def __str__(self) -> str:
        return format(self.estimate, self.spec)

    def percent(self, value: float) -> str:
        """How far along the scale it lies."""
        start, end = self.scale or (0.0, 1.0)
        return f"{100 * (min(max(value, start), end) - start) / (end - start):.1f}%"


Cell = str | Code | Link | Plot


@dataclass(frozen=True, slots=True)
class Table:
    """With no header, it is a list of named facts."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True, slots=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True, slots=True)
class Folded:
    """Detail that a page shows on request. `is_minor` detail is left out of plain text."""

    title: str
    lines: Sequence[str]
    is_minor: bool = False


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    anchor: str


Block = str | Table | Bullets | Folded | Heading


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    blocks: Sequence[Block]

    @property
    def anchor(self) -> str:
        return self.title.lower().replace(" ", "-")


@dataclass(frozen=True, slots=True)
class Document:
    name: str
    status: str
    lead: Sequence[str]
    figures: Sequence[tuple[str, Plot]]
    sections: Sequence[Section]


def without_private_text(part: Any) -> Any:
    """Any part of a document, redacted. Traces are so already, since they are cut to length."""
    if isinstance(part, str):
        return redact(part)
    if isinstance(part, (list, tuple)):
        return [without_private_text(item) for item in part]
    if isinstance(part, (Code, Link, Table, Bullets, Heading, Section, Document)):
        values = {f.name: without_private_text(getattr(part, f.name)) for f in fields(part)}
        return replace(part, **values)
    return part
