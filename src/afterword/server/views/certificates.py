"""The project's stored measurements, and their certificates."""

import functools
from dataclasses import dataclass
from pathlib import Path

from afterword.core.errors import AfterwordError
from afterword.core.estimate import Estimate
from afterword.core.text import printable
from afterword.measure.snapshot import load
from afterword.store.project import Project


@dataclass(frozen=True, slots=True)
class Certified:
    function: str
    status: str
    correct: Estimate
    trials: int
    valid_until: str | None


@dataclass(frozen=True, slots=True)
class Measured:
    """`fault` says why the file cannot be used, if it cannot."""

    id: str
    finished: str = ""
    scenarios: int = 0
    functions: tuple[Certified, ...] = ()
    fault: str = ""


def measurement_files(project: Project) -> list[Path]:
    """Newest first."""
    found = Path(project.places.state, "measurements").glob("*.json")
    return sorted(found, key=lambda path: -path.stat().st_mtime_ns)


def summarise(path: Path) -> Measured:
    return _summarise(path, path.stat().st_mtime_ns)


@functools.lru_cache(maxsize=256)
def _summarise(path: Path, _modified: int) -> Measured:
    try:
        measurement = load(path)
    except AfterwordError as error:
        return Measured(path.stem, fault=error.cause.replace(str(path), path.name))
    functions = tuple(
        Certified(c.function.name, c.status, c.results.correct, len(c.trials), c.valid_until)
        for c in (measurement.certificate(function.name) for function in measurement.functions)
    )
    return Measured(path.stem, measurement.finished, len(measurement.book.originals), functions)


def certificate_page(project: Project, name: str, function: str) -> str:
    for path in measurement_files(project):
        if path.stem == name and function in (c.function for c in summarise(path).functions):
            return load(path).certificate(function).html()
    cause = f"Measurement {printable(name, 40)} has no certificate for {printable(function, 60)}."
    raise AfterwordError("not_found", cause)
