"""Work that requests ask for, and that must not make them slow as the history grows."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait

QUICK_SECONDS = 0.5
REST_RATIO = 20

_log = logging.getLogger("afterword")


class BackgroundJob:
    """One at a time, in a thread. A slow one then rests, so it takes a twentieth of the time."""

    def __init__(self, rest: float = 0.0) -> None:
        self._rest = rest
        self._lock = threading.Lock()
        self._due = float("-inf")
        self._latest: Future[object] | None = None
        self.is_slow = False

    def ask(self, work: Callable[[], object], patience: float | None, *, rest: bool = True) -> None:
        """Start it if it is due, wait up to `patience` seconds, and raise what it last raised."""
        with self._lock:
            latest = self._latest
            if latest is None or (latest.done() and (not rest or time.monotonic() >= self._due)):
                latest = self._latest = Future()
                threading.Thread(target=self._run, args=(work, latest), daemon=True).start()
        if wait([latest], patience).done:
            latest.result()

    def _run(self, work: Callable[[], object], future: Future[object]) -> None:
        began = time.thread_time()
        failure = None
        try:
            work()
        except Exception as error:
            failure = error
            _log.warning("afterword: %s", error)  # nobody may be waiting
        took = time.thread_time() - began
        self.is_slow = took > QUICK_SECONDS
        self._due = time.monotonic() + max(self._rest, took * REST_RATIO * self.is_slow)
        if failure:
            future.set_exception(failure)
        else:
            future.set_result(None)
