"""A command's progress: the bar on a terminal, and a line now and then in a log."""

import time

from afterword.cli.base import say
from afterword.measure.progress_bar import ProgressBar

LOG_EVERY_SECONDS = 5.0


class TerminalProgress(ProgressBar):
    def __init__(self) -> None:
        super().__init__()
        self._next_line = time.monotonic() + LOG_EVERY_SECONDS

    def step(self, label: str, done: int, total: int | None = None) -> None:
        if self._is_watched:
            super().step(label, done, total)
        elif time.monotonic() >= self._next_line:
            self._next_line = time.monotonic() + LOG_EVERY_SECONDS
            say(f"{label}: {done:,}" + (f" of {total:,}" if total else ""), err=True)

    def notice(self, text: str) -> None:
        self._close_bar()
        say(text, err=True)
