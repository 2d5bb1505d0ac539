"""The project's stored measurements, their certificates, and comparisons of their functions."""

import functools
import time
from dataclasses import dataclass
from pathlib import Path

from afterword.core.clock import iso
from afterword.core.errors import AfterwordError
from afterword.core.estimate import Estimate
from afterword.core.text import printable
from afterword.measure.comparing import Compared
from afterword.measure.snapshot import load
from afterword.store.project import Project


@dataclass(frozen=True, slots=True)
class Certified:
    function: str
    measured_status: str
    correct: Estimate
    trials: int
    valid_until: str | None

    @property
    def status(self) -> str:
        is_expired = self.valid_until is not None and self.valid_until < iso(time.time())
        return "expired" if is_expired else self.measured_status


@dataclass(frozen=True, slots=True)
class Summary:
    """`level` is that of its intervals. `fault` says why the file cannot be used, if it cannot."""

    id: str
    finished: str = ""
    scenarios: int = 0
    level: float = 0.95
    functions: tuple[Certified, ...] = ()
    comparisons: tuple[Compared, ...] = ()
    fault: str = ""


def measurement_files(project: Project) -> list[Path]:
    """Newest first."""
    paths = Path(project.places.state, "measurements").glob("*.json")
    return sorted(paths, key=lambda path: -path.stat().st_mtime_ns)


def summarise(path: Path) -> Summary:
    return _summarise(path, path.stat().st_mtime_ns)


@functools.lru_cache(maxsize=256)
def _summarise(path: Path, _modified: int) -> Summary:
    try:
        measurement = load(path)
    except AfterwordError as error:
        return Summary(path.stem, fault=error.cause.replace(str(path), path.name))
    functions = tuple(
        Certified(c.function.name, c.status, c.results.correct, len(c.trials), c.valid_until)
        for c in (measurement.certificate(function.name) for function in measurement.functions)
    )
    try:
        comparisons = tuple(measurement.main_comparisons)
    except AfterwordError:  # asking for that pair says why it cannot be compared
        comparisons = ()
    scenarios, level = len(measurement.book.originals), measurement.plan.configuration.level
    return Summary(path.stem, measurement.finished, scenarios, level, functions, comparisons)


def certificate_page(project: Project, name: str, function: str) -> str:
    return load(_holding(project, name, function)).certificate(function).html()


def compare(project: Project, name: str, candidate: str, baseline: str) -> tuple[Summary, Compared]:
    path = _holding(project, name, candidate, baseline)
    if candidate == baseline:
        raise AfterwordError("usage", "Choose two different functions to compare.")
    return summarise(path), load(path).compare(candidate, baseline)


def _holding(project: Project, name: str, *functions: str) -> Path:
    for path in measurement_files(project):
        if path.stem == name and {*functions} <= {c.function for c in summarise(path).functions}:
            return path
    asked = " and ".join(printable(function, 60) for function in functions)
    cause = f"Measurement {printable(name, 40)} has no certificate for {asked}."
    raise AfterwordError("not_found", cause)
