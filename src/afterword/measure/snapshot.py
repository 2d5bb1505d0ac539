"""A finished measurement: immutable, content-addressed, and verified when it is loaded."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from afterword.core.errors import AfterwordError, newer_format
from afterword.core.files import replace_file
from afterword.core.paths import find_places
from afterword.core.text import decode, read_text
from afterword.measure import analyses, comparing
from afterword.measure.book import Book
from afterword.measure.canonical import Json, canonical, digest, json_value
from afterword.measure.environment import Environment, Ruler
from afterword.measure.function import FunctionRecord, StrPath
from afterword.measure.gate.check import Evidence
from afterword.measure.plan import Comparison, Plan
from afterword.measure.results import Results
from afterword.measure.trial import Trial

if TYPE_CHECKING:
    from afterword.measure.certificate.certificate import Certificate
    from afterword.stats.calibration import Calibration
    from afterword.stats.difficulty import Difficulty

FORMAT = 1
KIND = "afterword.measurement"
MAX_BYTES = 4 * 2**30

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@dataclass(frozen=True, eq=False, repr=False)
class Measurement:
    """`result["name"]` has a function's columns; `print(result)` shows the main ones.

    `result_id` holds no clock time, so a deterministic rerun repeats it. `id` covers everything.
    """

    plan: Plan
    trials: tuple[Trial, ...]
    gate: tuple[Evidence, ...]
    finished: str
    regraded_from: str | None = None
    path: Path | None = field(default=None, compare=False)

    @cached_property
    def result_id(self) -> str:
        return digest({"plan": self.plan.id, "trials": [digest(t.content()) for t in self.trials]})

    @cached_property
    def id(self) -> str:
        return digest(
            {
                "result": self.result_id,
                "functions": [function.as_json() for function in self.functions],
                "circumstances": [trial.circumstances() for trial in self.trials],
                "gate": json_value(self.gate),
                "finished": self.finished,
                "regraded_from": self.regraded_from,
            }
        )

    @property
    def book(self) -> Book:
        return self.plan.book

    @property
    def functions(self) -> tuple[FunctionRecord, ...]:
        return self.plan.functions

    @cached_property
    def _results(self) -> dict[str, Results]:
        grouped: dict[str, dict[str, list[Trial]]] = defaultdict(lambda: defaultdict(list))
        for trial in self.trials:
            grouped[trial.function][trial.scenario].append(trial)
        originals = self.book.originals
        return {f.name: Results(self.plan, grouped[f.id], originals) for f in self.functions}

    def __getitem__(self, name: str) -> Results:
        return self._results.get(name) or self._results[self.plan.function(name).name]

    def rows(self, *, controls: bool = False) -> Iterator[tuple[str, str, str, int, bool]]:
        """A table of function, scenario, cluster, repetition and correct."""
        units = {scenario.id: scenario.unit for scenario in self.book}
        for function in self.functions:
            if controls or not function.is_control:
                for t in self[function.name].trials:
                    yield function.name, t.scenario, units[t.scenario], t.repetition, t.correct

    def compare(
        self,
        candidate: str | None = None,
        reference: str | None = None,
        *,
        metric: str = "correct",
        margin: float | None = None,
        against: "Measurement | None" = None,
    ) -> comparing.Compared:
        """Paired by scenario. `against` is another measurement, which holds the reference."""
        other = against or self
        names = (self.plan.function(candidate).name, other.plan.function(reference).name, metric)
        if margin is None:
            declared = (
                c for c in self.plan.comparisons if (c.candidate, c.reference, c.metric) == names
            )
            margin = next((comparison.margin for comparison in declared), 0.0)
        return comparing.compare(self, other, Comparison(*names[:2], metric=metric, margin=margin))

    @cached_property
    def comparisons(self) -> list[comparing.Compared]:
        """Those that the plan declared."""
        return [comparing.compare(self, self, declared) for declared in self.plan.comparisons]

    @cached_property
    def difficulty(self) -> "Difficulty":
        return analyses.fitted(self)

    def loss(self, name: str | None = None) -> list[analyses.LossRow]:
        return analyses.losses(self.plan, self[self.plan.function(name).name])

    def calibration(self, name: str | None = None) -> "Calibration":
        return analyses.calibrated(self.plan, self[self.plan.function(name).name])

    def agreement(
        self, ratings: Iterable[analyses.Rating], name: str | None = None
    ) -> analyses.Agreement:
        return analyses.agreed(self.plan, self[self.plan.function(name).name], ratings)

    def certificate(self, name: str | None = None) -> "Certificate":
        from afterword.measure.certificate.certificate import Certificate

        return Certificate(self, self.plan.function(name))

    def regrade(
        self,
        environment: Environment | None = None,
        *,
        rulers: Sequence[Ruler] = (),
        severities: Mapping[str, Json] | None = None,
    ) -> "Measurement":
        """A new measurement of the same stored trials under other graders. No function runs."""
        from afterword.measure.regrading import regrade

        return regrade(self, environment, rulers, severities)

    def save(self, path: StrPath) -> None:
        """One JSON file that needs nothing else, with a line for each scenario and trial."""
        replace_file(path, self._encoded())

    def _encoded(self) -> bytes:
        lists = {
            "scenarios": (scenario.as_json() for scenario in self.book),
            "trials": (trial.as_json() for trial in self.trials),
        }
        parts = [f"{_encode(key)}: {_encode(value)}" for key, value in self._head().items()]
        parts += [f'"{k}": [\n' + ",\n".join(map(_encode, v)) + "\n]" for k, v in lists.items()]
        return ("{" + ",\n".join(parts) + "}\n").encode()

    def _head(self) -> dict[str, Json]:
        return {
            "kind": KIND,
            "format": FORMAT,
            "id": self.id,
            "result_id": self.result_id,
            "finished": self.finished,
            "regraded_from": self.regraded_from,
            "plan": self.plan.as_json(),
            "gate": json_value(self.gate),
        }

    def __str__(self) -> str:
        from afterword.measure.certificate.summary import summary

        return summary(self)

    def __repr__(self) -> str:
        return f"Measurement({self.id[:12]}, {len(self.trials):,} trials)"

    def _repr_pretty_(self, printer: Json, cycle: bool) -> None:
        printer.text(str(self))  # a notebook's cell


def stored_in(measurement: Measurement, folder: Path) -> Measurement:
    path = folder / f"{measurement.id[:16]}.json"
    replace_file(path, measurement._encoded(), private=True)
    stored = replace(measurement, path=path)
    vars(stored).update(id=measurement.id, result_id=measurement.result_id)
    return stored


def default_folder() -> Path:
    return Path(find_places().state, "measurements")


def is_snapshot(path: StrPath) -> bool:
    try:
        with open(path, "rb") as file:
            return f'"{KIND}"' in decode(file.read(4096))
    except OSError:
        return False


def find(reference: StrPath, folder: Path | None = None) -> Path:
    """The file for a path, the start of a stored measurement's id, or `latest`."""
    name = os.fspath(reference)
    if os.path.exists(name) and not os.path.isdir(name):
        return Path(name)
    stored = sorted((folder or default_folder()).glob("*.json"), key=lambda p: p.stat().st_mtime_ns)
    found = stored[-1:] if name == "latest" else [p for p in stored if p.stem.startswith(name[:16])]
    if len(found) != 1:
        cause = (
            f"{name} fits {len(found)} measurements." if found else f"Found no measurement {name}."
        )
        raise AfterwordError(
            "no_such_measurement", cause, "Give its file or id, or run `afterword measure run`."
        )
    return found[0]


def load(reference: StrPath = "latest") -> Measurement:
    """By path, id or `latest`. A snapshot that was changed in any way is refused."""
    path = find(reference)
    try:
        data = json.loads(read_text(path, MAX_BYTES))
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict) or data.get("kind") != KIND:
        fault = "is cut off or damaged" if is_snapshot(path) else "is not a measurement"
        raise AfterwordError("bad_snapshot", f"{path} {fault}.")
    if data.get("format") != FORMAT:
        raise newer_format(f"{path} has format {data.get('format')!r}.")
    try:
        measurement = Measurement(
            Plan.from_json(data["plan"], data.pop("scenarios")),
            tuple(map(Trial.from_json, data.pop("trials"))),
            tuple(Evidence(**evidence) for evidence in data["gate"]),
            data["finished"],
            data["regraded_from"],
            path,
        )
        intact = canonical(measurement._head()) == canonical(data)
    except (AfterwordError, AttributeError, KeyError, TypeError, ValueError):
        intact = False
    if not intact:
        raise AfterwordError(
            "snapshot_changed",
            f"{path} was changed after it was written: its content no longer gives its id.",
            "Restore the file, or measure again.",
        )
    return measurement
