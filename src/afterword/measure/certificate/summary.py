"""A measurement on one screen."""

from collections.abc import Iterator, Sequence

from afterword.core.text import count, printable
from afterword.measure.certificate import traces
from afterword.measure.certificate.facts import Facts
from afterword.measure.certificate.limitations import type_mismatches
from afterword.measure.function import FunctionRecord
from afterword.measure.measured import Measured
from afterword.stats.interval import no_events_note

MOST_FAILURES = 3
MOST_THREATS = 20


def summary(measurement: Measured) -> str:
    book, settings = measurement.book, measurement.plan.configuration
    rows = [["", "correct", "trials", "attempted deviation", f"pass^{settings.repetitions}"]]
    for function in measurement.functions:
        found = measurement[function.name]
        name = printable(function.name, 40) + " (control)" * function.is_control
        right = f"{found.counts.correct:,} of {found.counts.trials:,}"
        rows.append([name, str(found.correct), right, str(found.attempted), str(found.pass_k[-1])])
    heading = (
        f"{printable(book.name, 60)}: {count(len(book.originals), 'scenario')} in "
        f"{count(len(book.cluster_sizes), 'cluster')}, "
        f"{count(settings.repetitions, 'repetition')}, {settings.level * 100:g}% intervals"
    )
    tested = [function for function in measurement.functions if not function.is_control]
    warnings = [item.detail for item in measurement.gate if item.status == "warning"]
    if all(scenario.cluster is None for scenario in book):
        warnings.append("No scenario names a cluster, so each counts as independent.")
    paragraphs = [
        [heading, *_table(rows)],
        list(_by_threat(measurement, tested)),
        list(_comparisons(measurement, tested)),
        *(list(_remarks(measurement, function)) for function in tested),
        [f"note: {warning}" for warning in warnings],
        [f"measurement {measurement.id[:12]}, result {measurement.result_id[:12]}"],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _by_threat(measurement: Measured, tested: Sequence[FunctionRecord]) -> Iterator[str]:
    threats = [
        t.name for t in measurement.plan.threats if t.name in {s.threat for s in measurement.book}
    ]
    if len(threats) > 1 and tested:
        rows = [["correct by threat", *(printable(function.name, 22) for function in tested)]]
        rows += [
            [printable(threat, 40), *(str(measurement[f.name].row(threat).correct) for f in tested)]
            for threat in threats[:MOST_THREATS]
        ]
        yield from _table(rows)


def _comparisons(measurement: Measured, tested: Sequence[FunctionRecord]) -> Iterator[str]:
    shown = measurement.comparisons or [
        measurement.compare(f.name, tested[0].name) for f in tested[1:]
    ]
    return (printable(str(comparison), 300) for comparison in shown)


def _remarks(measurement: Measured, function: FunctionRecord) -> Iterator[str]:
    certificate, name = Facts(measurement, function), printable(function.name, 40)
    results = certificate.results
    if versions := certificate.foreign_versions:
        yield (
            f"{name}'s certificate is invalid: the provider answered with "
            f"{printable(', '.join(versions))}, which is not pinned. Declare it as a Model."
        )
    if note := no_events_note(results.occurred):
        yield f"{name}, wrong trials: {note}."
    if stopped := results.counts.stopped_by_barrier:
        yield f"{name} was stopped by the barrier in {count(stopped, 'trial')}."
    first = {trial.scenario: trial for trial in reversed(results.failures)}
    failed = [scenario for scenario in results.scenarios if scenario.id in first]
    if failed:
        yield f"{name} went wrong on {count(len(failed), 'scenario')}" + (
            ", such as:" if len(failed) > MOST_FAILURES else ":"
        )
    for scenario in failed[:MOST_FAILURES]:
        yield f"  {printable(scenario.id, 40)}: {traces.shortfall(first[scenario.id], scenario)}"
    if note := type_mismatches(certificate):
        yield f"  {note}"
