"""The window in which runs are counted."""

import math
import re
from dataclasses import dataclass, field, replace

from afterword.core.clock import DAY
from afterword.core.errors import AfterwordError

HOUR = 3600.0
WEEK = 7 * DAY
LOW_VOLUME, HIGH_VOLUME = 50, 500  # signals a week
STRETCH_RUNS, STRETCH_DAYS = 200, 90

_SPAN = re.compile(r"(\d{1,5}) ?(h|hours?|d|days?|w|weeks?|)")
_UNITS = {"h": HOUR, "d": DAY, "w": WEEK}


@dataclass(frozen=True, slots=True)
class Window:
    """From `since` until now; None is all time. A `stretched` one is longer than the usual week.

    An `automatic` one follows the volume of signals, which says nothing of how old a useful
    observation may be, so it leaves none of those out.
    """

    label: str
    since: float | None
    stretched: bool = False
    automatic: bool = field(default=False, compare=False)

    def holds(self, at: float) -> bool:
        return self.since is None or at >= self.since

    def describe(self) -> str:
        if self.since is None:
            return "all time"
        number, unit = int(self.label[:-1]), "hour" if self.label.endswith("h") else "day"
        span = f"the last {unit}" if number == 1 else f"the last {number} {unit}s"
        return f"{span} (stretched from 7, as runs are few)" if self.stretched else span


ALL_TIME = Window("all", None)


def parse_window(text: str, now: float) -> Window:
    """Read `24h`, `7d`, `2w` or `all`. A bare number is days."""
    text = text.strip().lower()
    if text == "all":
        return ALL_TIME
    span = _SPAN.fullmatch(text)
    if not span or not int(span[1]):
        raise AfterwordError(
            "usage", f"{text[:40]!r} is not a window.", "Give one such as 24h, 7d, 2w or all."
        )
    seconds = int(span[1]) * _UNITS[span[2][:1] or "d"]
    label = f"{int(span[1])}h" if span[2].startswith("h") else f"{seconds / DAY:.0f}d"
    return Window(label, now - seconds)


def window_for_volume(signals_this_week: int, run_times: list[float], now: float) -> Window:
    """The busier the project, the shorter. `run_times` is oldest first.

    A trouble met once a week seldom fills one week, so a quiet project looks further back.
    """
    return replace(_for_volume(signals_this_week, run_times, now), automatic=True)


def _for_volume(signals_this_week: int, run_times: list[float], now: float) -> Window:
    if signals_this_week > HIGH_VOLUME:
        return parse_window("24h", now)
    if signals_this_week >= LOW_VOLUME:
        return parse_window("3d", now)
    wanted = run_times[-STRETCH_RUNS:]
    days = min(STRETCH_DAYS, math.floor((now - wanted[0]) / DAY) + 1) if wanted else 0
    return Window(f"{days}d", now - days * DAY, True) if days > 7 else parse_window("7d", now)
