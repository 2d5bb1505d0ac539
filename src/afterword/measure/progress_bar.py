"""Progress on standard error: a bar on a terminal or in a notebook, and notices."""

import sys
import time
from typing import TYPE_CHECKING, Self

from afterword.core.progress import Progress

if TYPE_CHECKING:
    import rich.progress

QUIET_SECONDS = 0.7


class ProgressBar(Progress):
    """Use it in a `with` block. Work that ends quickly shows nothing."""

    def __init__(self) -> None:
        self._is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._due = time.monotonic() + QUIET_SECONDS
        self._bar: rich.progress.Progress | None = None
        self._label = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close_bar()

    def step(self, label: str, done: int, total: int | None = None) -> None:
        if self._is_watched and time.monotonic() >= self._due:
            self._draw(label, done, total)

    def notice(self, text: str) -> None:
        self._close_bar()
        print(text, file=sys.stderr)

    def _draw(self, label: str, done: int, total: int | None) -> None:
        if self._bar is None or label != self._label:
            from rich import console, progress

            self._close_bar()
            self._label = label
            self._bar = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeRemainingColumn(),
                console=console.Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._bar.add_task(label, total=total)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, total=total)

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None
