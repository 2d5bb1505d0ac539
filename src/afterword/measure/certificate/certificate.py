"""The certificate's data. JSON, Markdown and HTML are three views of it."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from afterword.core import clock
from afterword.core.errors import AfterwordError
from afterword.core.files import replace_file
from afterword.core.redact import redact
from afterword.core.to_json import to_json
from afterword.measure import analyses
from afterword.measure.canonical import Json
from afterword.measure.certificate import html, limitations, markdown, sections
from afterword.measure.certificate.traces import redacted
from afterword.measure.comparing import Compared
from afterword.measure.function import FunctionRecord, StrPath
from afterword.measure.results import Results
from afterword.measure.snapshot import Measurement
from afterword.measure.trial import Trial
from afterword.stats.calibration import Calibration

FORMAT = 1
SUFFIXES = (".md", ".markdown", ".html", ".htm", ".json")


@dataclass(frozen=True, repr=False)
class Certificate:
    measurement: Measurement
    function: FunctionRecord

    @property
    def results(self) -> Results:
        return self.measurement[self.function.name]

    @property
    def controls(self) -> dict[str, Results]:
        others = (f for f in self.measurement.functions if f.is_control and f != self.function)
        return {control.name: self.measurement[control.name] for control in others}

    @cached_property
    def trials(self) -> list[Trial]:
        """Those on cosmetic variants too."""
        id = self.function.id
        return [trial for trial in self.measurement.trials if trial.function == id]

    @cached_property
    def foreign_versions(self) -> list[str]:
        """Versions that a provider answered with, and that the identity does not name."""
        if self.function.mode != "real":
            return []
        pinned = {v for m in self.function.models for v in (m.version, f"{m.name}-{m.version}")}
        seen = {step.version for trial in self.trials for step in trial.model_steps if step.version}
        return sorted(seen - pinned)

    @property
    def status(self) -> str:
        if self.foreign_versions:
            return "invalid_provider_version"
        if any(trial.ending != "returned" for trial in self.trials):
            return "execution_errors_present"
        if self.function.is_control:
            return "control"
        return "simulation" if self.function.mode == "simulation" else "measured"

    @property
    def started(self) -> str:
        return clock.iso(min(trial.started for trial in self.trials))

    @property
    def valid_until(self) -> str | None:
        """Counted from the last trial, so that grading again does not extend it."""
        days, last = self.measurement.plan.valid_days, max(t.started for t in self.trials)
        return None if days is None else clock.iso(last + days * clock.DAY)

    @property
    def comparisons(self) -> list[Compared]:
        name = self.function.name
        return [c for c in self.measurement.comparisons if name in (c.candidate, c.reference)]

    @cached_property
    def loss(self) -> list[analyses.LossRow]:
        return self.measurement.loss(self.function.name)

    @cached_property
    def calibration(self) -> Calibration:
        return self.measurement.calibration(self.function.name)

    @cached_property
    def scenario_difficulty(self) -> dict[str, float]:
        return analyses.scenario_difficulty(self.measurement, self.function.name)

    @property
    def panel(self) -> list[str]:
        """The functions whose results say how hard a scenario is for this one."""
        return [f.name for f in self.measurement.functions if f != self.function]

    @cached_property
    def limitations(self) -> list[str]:
        return [redact(text) for text in limitations.generate(self)]

    def as_json(self) -> dict[str, Json]:
        measurement, results = self.measurement, self.results
        plan, model = measurement.plan.as_json(), measurement.difficulty
        data = {
            "format": FORMAT,
            "status": self.status,
            "measurement": measurement.id,
            "result": measurement.result_id,
            "plan": plan["id"],
            "function": self.function,
            "distribution": {"id": measurement.book.id, **plan["distribution"]},
            "environment": {"id": measurement.plan.environment.id, **plan["environment"]},
            "graders": {"id": measurement.plan.graders.id, **plan["graders"]},
            "configuration": plan["configuration"],
            "validity": {"from": self.started, "until": self.valid_until},
            "gate": measurement.gate,
            "population": results,
            "rows": results.rows,
            "controls": {
                name: {
                    "population": control.correct,
                    "rows": [row.correct for row in control.rows],
                }
                for name, control in self.controls.items()
            },
            "loss": self.loss,
            "difficulty": {
                **{k: v for k, v in to_json(model).items() if k != "predictions"},
                "prediction": model.predictions.get(self.function.name),
                "panel": self.panel,
                "scenarios": self.scenario_difficulty,
            },
            "calibration": self.calibration,
            "comparisons": self.comparisons,
            "spent": {
                "seconds": sum(trial.duration for trial in self.trials),
                "cost": sum(trial.spent for trial in self.trials),
            },
            "limitations": self.limitations,
            "trials": [_as_json(trial) for trial in self.trials],
        }
        # A certificate is passed around, so it is redacted; the snapshot keeps the exact text.
        return dict(redacted(to_json(data)))

    def markdown(self) -> str:
        return markdown.render(sections.document(self))

    def html(self) -> str:
        return html.render(sections.document(self))

    def save(self, path: StrPath) -> Path:
        """In the form that the name ends with: .md, .html or .json."""
        suffix = checked_suffix(path)
        if suffix == ".json":
            text = json.dumps(self.as_json(), ensure_ascii=False, indent=1) + "\n"
        else:
            text = self.html() if suffix.startswith(".htm") else self.markdown()
        replace_file(path, text.encode())
        return Path(path)

    def __str__(self) -> str:
        return self.markdown()

    def __repr__(self) -> str:
        return f"Certificate({self.function.name!r}, {self.status})"


def checked_suffix(path: StrPath) -> str:
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise AfterwordError(
            "usage", f"The name {Path(path).name} must end in .md, .html or .json."
        )
    return suffix


def _as_json(trial: Trial) -> Json:
    content = to_json(trial.content())
    _, scenario, repetition = content.pop("key")
    head = {"scenario": scenario, "repetition": repetition, "correct": trial.correct}
    return head | content | {"error": trial.error}
