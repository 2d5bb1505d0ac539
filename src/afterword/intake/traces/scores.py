"""A trace's score as an outcome signal."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from afterword.measure.cells import as_score

GRADER = "trace-score"
_OF_SUCCESS = re.compile(r"(?i)reward|(?<!in)correct|success|resolved|pass|accura|^score$|match")
# For these, more is not better.
_OF_OTHER = re.compile(r"(?i)halluc|toxic|harm|bias|error|fail|incorrect|cost|latency|token|length")


@dataclass(frozen=True, slots=True)
class Score:
    """`value` is from 0 to 1."""

    name: str
    value: float

    @property
    def rating(self) -> int:
        return 1 + round(4 * self.value)


def choose_score(scores: Mapping[str, Any], wanted: str, out_of: float) -> Score | str:
    """The one that says whether the run succeeded, or else why there is none."""
    given = tuple([name for name, value in scores.items() if value is not None])
    if not given:
        return ""
    name = wanted or _likeliest(given)
    if name not in given:
        listed = ", ".join(given[:8])
        return f"no score was read of {listed}; --score names the one that means success"
    value = scores[name]
    is_number = isinstance(value, (int, float)) and not isinstance(value, bool)
    if (score := as_score(value / out_of if is_number and abs(value) < 1e9 else value)) is None:
        return f"the score {name} is not from 0 to {out_of:g}; --out-of gives its greatest value"
    return Score(name, score)


@lru_cache(maxsize=64)
def _likeliest(names: tuple[str, ...]) -> str:
    fitting = [name for name in names if not _OF_OTHER.search(name)]
    named = [name for name in fitting if _OF_SUCCESS.search(name)]
    return named[0] if named else fitting[0] if len(fitting) == 1 else ""
