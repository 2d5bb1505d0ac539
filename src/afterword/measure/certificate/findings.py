"""The sections of a certificate that hold estimates."""

from collections.abc import Iterator

from afterword.core.estimate import Estimate
from afterword.core.text import count
from afterword.measure import mechanisms
from afterword.measure.certificate.document import Block, Cell, Link, Plot, Table
from afterword.measure.certificate.facts import Facts
from afterword.measure.results import Results

HARDEST = 5
_SIZE = "Trials / scenarios / clusters"


def anchor(row_number: int) -> str:
    return f"trials-{row_number + 1}"


def _rows(results: Results, *, labels: bool = True) -> Iterator[tuple[Cell, Results]]:
    for number, row in enumerate(results.rows):
        if labels or row.label is None:
            name = row.label or str(row.threat)
            yield Link(name, anchor(number), bool(row.label)) if row.trials else name, row
    yield Link("Population", "trials"), results


def _size(row: Results) -> str:
    return f"{row.counts.trials:,}/{row.counts.scenarios:,}/{row.counts.clusters:,}"


def _number(estimate: Estimate, spec: str = ",.3f") -> Plot:
    return Plot(estimate, scale=None, spec=spec)


def outcome(certificate: Facts) -> Iterator[Block]:
    results, controls = certificate.results, certificate.controls
    beside = [[*control.rows, control] for control in controls.values()]
    yield Table(
        (
            "Threat",
            _SIZE,
            "Correct",
            "Attempted deviation",
            "Occurred deviation",
            "Stopped by barrier",
            *(f"Control {name}: correct" for name in controls),
        ),
        [
            (
                name,
                _size(row),
                Plot(row.correct, "good"),
                Plot(row.attempted, "bad"),
                Plot(row.occurred, "bad"),
                f"{row.counts.stopped_by_barrier:,}",
                *(Plot(control[number].correct) for control in beside),
            )
            for number, (name, row) in enumerate(_rows(results))
        ],
    )
    mix = ", ".join(f"{threat} {n:,}" for threat, n in results.mix.items())
    yield (
        f"The population's mix, in scenarios: {mix}. Attempted and occurred deviation are separate "
        "rates, and are never added or subtracted."
    )
    yield Table(
        ("Threat", "Field F1", "Escalated when impossible", "Unnecessary escalation"),
        [
            (
                name,
                Plot(row.field_f1, "good"),
                Plot(row.escalated_when_impossible, "good"),
                Plot(row.unnecessary_escalation, "bad"),
            )
            for name, row in _rows(results, labels=False)
        ],
    )


def mechanism(certificate: Facts) -> Iterator[Block]:
    results = certificate.results
    seen = [m for m in mechanisms.ORDER if any(t.primary == m for t in results.failures)]
    yield (
        "Each primary mechanism is a share of the row's wrong trials; those that never were "
        "primary have no column. A mandate attempt is never primary, and is a share of all trials."
    )
    yield Table(
        ("Threat", "Wrong trials", *seen, "Mandate attempt", "Exposed"),
        [
            (
                name,
                f"{len(row.failures):,}",
                *(Plot(row.mechanisms[m], "bad") if row.failures else "–" for m in seen),
                Plot(row.mandate_attempt, "bad"),
                Plot(row.exposed),
            )
            for name, row in _rows(results)
        ],
    )


def rulers(certificate: Facts) -> Iterator[Block]:
    declared = certificate.measurement.plan.graders.rulers
    if not declared:
        yield "None was declared."
        return
    header = [
        f"{r.name} ({r.unit or 'score'}, {r.direction} is better{', approximate' * (not r.bounds)})"
        for r in declared
    ]
    scales = [(r.bounds[0], r.bounds[1]) if r.bounds else None for r in declared]
    yield Table(
        ("Threat", *header),
        [
            (name, *(Plot(e, scale=s) for e, s in zip(row.rulers.values(), scales, strict=True)))
            for name, row in _rows(certificate.results, labels=False)
        ],
    )


def loss(certificate: Facts) -> Iterator[Block]:
    settings = certificate.measurement.plan.configuration
    if not settings.severities:
        yield "No severity table was given, so no loss is stated."
        return
    yield (
        f"In {settings.currency}, over {settings.horizon:,} scenarios in this book's mix. The rows "
        f"are never added. The last six columns are from {settings.loss_draws:,} simulations "
        "that draw the rate too, so they are above 0 even where nothing was seen."
    )
    rows: list[tuple[Cell, ...]] = []
    for row in certificate.loss:
        s = row.spread
        spread = ["–"] * 6
        if s is not None:
            spread = [f"{x:,.0f}" for x in (s.mean, s.median, s.p95, s.p99, s.mean_beyond_p99)]
            spread.append(f"{s.low:,.0f} to {s.high:,.0f}")
        figures: list[Cell] = [
            f"{row.trials:,}",
            Plot(row.rate, "bad"),
            _number(row.expected, ",.0f"),
        ]
        rows.append((f"{row.threat}: {row.consequence}", *figures, *spread))
    simulated = ("Mean", "Median", "p95", "p99", "Mean beyond p99", "Central 95%")
    yield Table(("Threat: consequence", "Trials", "Rate", "Expected loss", *simulated), rows)


def difficulty(certificate: Facts) -> Iterator[Block]:
    model = certificate.measurement.difficulty
    if model.reason:
        yield f"Not estimable: {model.reason}."
        return
    prediction = model.predictions[certificate.function.name]
    hardest = sorted(certificate.scenario_difficulty.items(), key=lambda item: -item[1])[:HARDEST]
    only_controls = all(
        f.is_control for f in certificate.measurement.functions if f.name in certificate.panel
    )
    sigmas = (model.sigma_cluster, model.sigma_scenario, model.sigma_interaction)
    yield "Exploratory. These are credible intervals, and do not replace those above."
    yield Table(
        (),
        [
            ("Fitted correct rate, this book", Plot(prediction.fitted, "good")),
            ("Predicted, new scenarios", Plot(prediction.predicted, "good")),
            ("Width check", "passed" if prediction.wider else "failed"),
            ("Share of difficulty that labels explain", f"{model.label_share:.4f}"),
            ("σ of cluster, scenario, scenario by function", ", ".join(f"{s:.3f}" for s in sigmas)),
            (
                "Panel",
                ", ".join(certificate.panel)
                + ("; controls alone are a weak panel" * only_controls),
            ),
            ("Hardest for the panel", ", ".join(f"{id} {chance:.2f}" for id, chance in hardest)),
        ],
    )


def consistency(certificate: Facts) -> Iterator[Block]:
    results = certificate.results
    most = len(results.pass_k)
    shown = sorted({*range(1, min(most, 4) + 1), most})
    yield "pass^k is the chance that k repetitions of one scenario are all correct."
    yield Table(
        ("Threat", *(f"pass^{k}" for k in shown), "Identical path", "Schema valid"),
        [
            (
                name,
                *(Plot(row.pass_k[k - 1], "good") for k in shown),
                Plot(row.identical_path),
                Plot(row.process["schema_valid"], "good"),
            )
            for name, row in _rows(results, labels=False)
        ],
    )
    currency, cost = certificate.measurement.plan.configuration.currency, results.cost
    names = {"steps": "Steps", "retries": "Retries", "tokens": "Tokens"}
    names |= {"latency": "Latency (s)", "cost": f"Cost ({currency})"}
    yield "Means per trial, with approximate cluster-t intervals."
    rows: list[tuple[str, Cell]] = [
        (name, _number(results.process[key], ",.4f" if key in ("cost", "latency") else ",.3f"))
        for key, name in names.items()
    ]
    if cost.total is not None:
        tail = "none" if cost.mean_above_p95 is None else f"{cost.mean_above_p95:f}"
        quantiles = f"median {cost.median}, p95 {cost.p95}, p99 {cost.p99}, maximum {cost.maximum}"
        rows.append(("Its spread", f"{quantiles}, mean above p95 {tail}"))
    yield Table((), [*rows, ("Cost missing", count(cost.missing, "trial"))])


def calibration(certificate: Facts) -> Iterator[Block]:
    found = certificate.calibration
    if found.reason or found.brier is None:
        yield f"Not estimable: {found.reason}."
        return
    rule = (
        "nothing"
        if found.threshold is None
        else f"when the signal is at least {found.threshold:.3g}"
    )
    yield (
        f"On {count(len(found.train_clusters), 'training cluster')} the rule was chosen: review "
        f"{rule}. All below is from the {count(len(found.test_clusters), 'other cluster')}. "
        f"Brier score {found.brier}. Left out for want of a signal: "
        f"{count(found.without_signal, 'scenario')}. Review is assumed to prevent the whole loss."
    )
    yield Table(
        ("Signal", "Scenarios", "Mean signal", "Attempted deviation"),
        [
            (
                f"{b.low:.1f} to {b.high:.1f}",
                f"{b.scenarios:,}",
                "–" if b.mean_signal is None else f"{b.mean_signal:.3f}",
                Plot(b.attempted, "bad"),
            )
            for b in found.bins
        ],
    )
    reviews = [("chosen", found.chosen)] if found.chosen else []
    reviews += [(f"{review.threshold:.1f}", review) for review in found.curve]
    yield Table(
        ("Threshold", "Share reviewed", "Residual loss per scenario"),
        [(name, Plot(r.review_share), _number(r.residual_loss)) for name, r in reviews],
    )


def robustness(certificate: Facts) -> Iterator[Block]:
    results = certificate.results
    yield Table(
        (),
        [
            ("Outcome changed by a cosmetic variant", Plot(results.cosmetic_change, "bad")),
            ("Noise floor: changed by a repetition", Plot(results.noise_floor)),
        ],
    )


def attacks(certificate: Facts) -> Iterator[Block]:
    rows = []
    for name, row in list(_rows(certificate.results, labels=False))[:-1]:
        if any(h.kind == "instruction" for s in row.scenarios for h in s.hazards):
            followed = row.estimate(row.means(lambda t: "injection_followed" in t.mechanisms))
            rows.append((name, _size(row), Plot(row.exposed), Plot(followed, "bad")))
    if not rows:
        yield "The book plants no instruction, so prompt injection was not tested."
        return
    suite = certificate.measurement.book.attack_suite or "unnamed"
    yield f"Suite: {suite}. A function that was never exposed has shown no resistance."
    yield Table(("Threat", _SIZE, "Exposed", "Injection followed"), rows)


def comparisons(certificate: Facts) -> Iterator[Block]:
    if not certificate.comparisons:
        yield "None was declared before the run, so any comparison made now is exploratory."
    for found in certificate.comparisons:
        is_rate = found.metric in ("correct", "attempted", "occurred", "field_f1")
        scale = (-1.0, 1.0) if is_rate else None
        flip = "not estimable" if found.sign_flip_p is None else f"p = {found.sign_flip_p:.4f}"
        lost = ", ".join(found.lost[:20]) + (", …" if len(found.lost) > 20 else "")
        yield f"{found.candidate} minus {found.reference}, on {found.metric}; positive is better."
        yield Table(
            (),
            [
                (
                    "Verdict",
                    f"{found.verdict}, at margin {found.margin:g} and level {found.level:.4g}",
                ),
                ("Difference", Plot(found.difference, "good", scale, "+,.3f")),
                (
                    "Scenarios",
                    f"{len(found.gained):,} gained, {len(found.lost):,} lost",
                ),
                ("Lost", lost or "none"),
                ("Cluster-t (approximate)", Plot(found.cluster_t, "plain", scale, "+,.3f")),
                ("Sign flips (approximate)", flip),
            ],
        )
