"""What the audit finds of one line."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["causes_failure", "not_followed", "stale"]


@dataclass(frozen=True, slots=True)
class AuditFinding:
    """`text` is the line, and `fact` what is wrong with it. A stale one has no pattern or runs."""

    kind: Kind
    path: str
    line: int
    text: str
    fact: str
    pattern_id: str | None = None
    runs: tuple[str, ...] = ()
