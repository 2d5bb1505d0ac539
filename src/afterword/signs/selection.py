"""Which findings are said now: each once, two at most, and a way back first."""

from __future__ import annotations

from afterword.core.finding import Finding
from afterword.core.text import count, printable
from afterword.guidance.engine import Guidance, choose
from afterword.signs.catalog import Catalog
from afterword.signs.matches import WAY_BACK, is_news, said_key
from afterword.signs.sign import Loss
from afterword.signs.target import Target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from afterword.signs.evaluate import Reading
    from afterword.signs.memory import Memory
    from afterword.signs.target import Call

WAITED = 10  # above any sign's own priority, so that a held one is not starved
MAX_PER_SIGN = 3  # a command over many files; the rest speak when next touched
MAX_HELD = 20
EARLIER = "On an earlier call: "


def reason_to_ask(call: Call, readings: list[Reading]) -> str:
    off = Catalog(call.settings).off
    facts = [
        loss.fact
        for loss in [reading.finding for reading in readings if reading.rule.id not in off]
        if isinstance(loss, Loss) and not call.memory.is_acknowledged(loss.state)
    ]
    return printable(" ".join(facts), 900)


def speak(
    call: Call,
    readings: list[Reading],
    withhold: Callable[[str], bool] | None,
    deliver: bool,
) -> Guidance:
    memory = call.memory
    fresh = _gather(call, readings)
    losses = [finding for finding in fresh if isinstance(finding, Loss)]
    if losses:
        from afterword.signs.saving import offer_way_back

        for loss in losses:
            offer_way_back(loss, call)

    held, is_capped = _recall(memory)
    # What the cap held before this call does not slip in after it.
    resting = held if is_capped and call.is_over else []
    due = {f.state: f for f in ([] if resting else held)}
    for finding in fresh:
        finding.priority = max(finding.priority, due.get(finding.state, finding).priority)
        due[finding.state] = finding
    candidates = [finding for finding in due.values() if is_news(memory, finding)]
    if withhold:
        # A withheld sign stays news, so that the session's next run has a draw of its own.
        candidates = [f for f in candidates if f.priority >= WAY_BACK or not withhold(f.rule)]
    if not deliver:
        _hold(memory, resting + candidates, False)
        return Guidance()
    guidance = choose(candidates)
    guidance.reminders = [f for f in guidance.reminders if _claim(memory, f)]
    for finding in guidance.held:
        if not finding.fact.startswith(EARLIER):
            finding.fact = EARLIER + finding.fact
            finding.priority += WAITED
    _hold(memory, resting + guidance.held, True)
    return guidance


def _gather(call: Call, readings: list[Reading]) -> list[Finding]:
    """The findings of one call. Files that one sign guards share one finding and one copy."""
    findings: list[Finding] = []
    shared: dict[str, Loss] = {}
    for reading in readings:
        finding = reading.finding
        if finding is None or any(finding.state == other.state for other in findings):
            continue
        if isinstance(finding, Loss) and isinstance(reading.subject, Target):
            first = shared.setdefault(finding.rule, finding)
            if first is not finding:
                first.paths += finding.paths
                continue
        if reading.rule.guards_work:
            finding.priority += WAY_BACK
        elif sum(f.rule == finding.rule for f in findings) >= MAX_PER_SIGN or not is_news(
            call.memory, finding
        ):
            continue
        findings.append(finding)
    for loss in shared.values():
        if len(loss.paths) > 1:
            loss.fact += f" The same goes for {count(len(loss.paths) - 1, 'more file')}."
    return findings


def _claim(memory: Memory, finding: Finding) -> bool:
    return memory.session.claim(*said_key(memory, finding))


def _recall(memory: Memory) -> tuple[list[Finding], bool]:
    is_capped, rows = memory.session.get("held", memory.agent) or (False, [])
    findings = []
    for rule, fact, remedy, state, priority in rows:
        findings.append(Finding(fact, remedy, state=state, rule=rule, basis="measured"))
        findings[-1].priority = priority
    return findings, is_capped


def _hold(memory: Memory, findings: list[Finding], is_capped: bool) -> None:
    kept = sorted(findings, key=lambda finding: -finding.priority)[:MAX_HELD]
    rows = [(f.rule, f.fact, f.remedy, f.state, f.priority) for f in kept]
    if rows:
        memory.session.put((is_capped, rows), "held", memory.agent)
    else:
        memory.session.drop("held", memory.agent)
