"""The dashboard's pages. They only read."""

from collections import Counter
from importlib.resources import files
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException
from fastapi.responses import HTMLResponse, Response

from afterword.core.clock import parse_iso
from afterword.core.errors import AfterwordError
from afterword.core.text import printable
from afterword.learning.patterns.model import Pattern
from afterword.learning.patterns.registry import NEXT_STATES
from afterword.learning.patterns.versions import skill_versions
from afterword.learning.rule_effects.effects import rule_effects
from afterword.learning.trust.calibration import CAVEAT, UNKNOWN, calibrate, calibration
from afterword.server.views import certificates as measurements
from afterword.server.views.board import FACETS
from afterword.server.views.figures import KINDS, periods, split
from afterword.server.views.patterns import is_listed
from afterword.server.views.timeline import has_signals, timeline
from afterword.server.web.view import ROOT, View, page_of
from afterword.signals.protocol import SEVERITIES
from afterword.store.run import Run
from afterword.supervisor.project import task_files

router = APIRouter(prefix=ROOT, include_in_schema=False)
Seen = Annotated[View, Depends(View)]

_SCORES = ("1", "2", "3", "4", "5")
_UNDER_WAY = ("in-progress", "verifying")
_ASSETS = {
    "style.css": ("templates", "text/css"),
    "dashboard.css": ("static", "text/css"),
    "dashboard.js": ("static", "text/javascript"),
}


@router.get("")
def overview(view: Seen) -> HTMLResponse:
    board = view.board
    outrun = [p for p in board.patterns if p.is_reopened or _is_due_to_go(p)]
    return view.show(
        "overview",
        trust=calibrate(board.runs, most=0),
        escalations=sorted(board.escalations, key=lambda e: e.urgency, reverse=True),
        waiting=[task for task in task_files(board.project).all() if task.is_waiting],
        open_patterns=[p for p in board.patterns if p.is_open and p not in outrun],
        outrun=outrun,
        under_way=[p for p in board.patterns if p.state in _UNDER_WAY and p not in outrun],
        periods=periods(board.runs, board.window, board.now, 30),
        drifting=view.drift.new_alarms if view.drift else [],
    )


@router.get("/trust")
def trust(view: Seen) -> HTMLResponse:
    runs, by = view.board.runs, view.choice("by", FACETS) or "agent"
    page = view.paged(list(split(runs, lambda run: getattr(run, by) or UNKNOWN).items()), 10)
    groups = {name: calibration(theirs) for name, theirs in page.items}
    overall = calibrate(runs, most=0)
    return view.show("trust", trust=overall, by=by, page=page, groups=groups, caveat=CAVEAT)


@router.get("/patterns")
def patterns(view: Seen) -> HTMLResponse:
    listed = [pattern for pattern in view.board.patterns if is_listed(pattern)]
    states = Counter(pattern.state for pattern in listed)
    state = view.choice("state", ["open", *NEXT_STATES])
    shown = [
        pattern
        for pattern in listed
        if (pattern.is_open if state == "open" else pattern.state == state)
        or (state is None and pattern.state != "wont-fix")
    ]
    return view.show("patterns", page=view.paged(shown, 25), states=states)


@router.get("/pattern")
def pattern(view: Seen) -> HTMLResponse:
    board, found = view.board, _pattern(view, view.query.get("id", ""))
    runs = board.runs_named({item.run_id: item.at for item in found.evidence})
    return view.show(
        "pattern",
        pattern=found,
        page=view.paged(found.evidence[::-1]),
        periods=periods(runs, board.window, board.now, 30),
    )


@router.get("/skills")
def skills(view: Seen) -> HTMLResponse:
    board = view.board
    page, by_skill = view.paged(board.health, 8), split(board.runs, lambda run: run.skill)
    over_time = {
        h.skill: periods(by_skill[h.skill], board.window, board.now, 14) for h in page.items
    }
    versions = {h.skill: skill_versions(by_skill[h.skill]) for h in page.items}
    return view.show("skills", page=page, over_time=over_time, versions=versions)


@router.get("/escalations")
def escalations(view: Seen) -> HTMLResponse:
    every, kind = view.board.escalations, view.choice("severity", ["blocking", *SEVERITIES])
    kinds = {"blocking": [e for e in every if e.blocking]}
    kinds |= {name: [e for e in every if e.severity == name] for name in reversed(SEVERITIES)}
    counts = {name: len(found) for name, found in kinds.items() if found}
    return view.show("escalations", page=view.paged(kinds[kind] if kind else every), counts=counts)


@router.get("/runs")
def runs(view: Seen) -> HTMLResponse:
    return view.show("runs", page=view.paged(_chosen_runs(view)[::-1]), kinds=KINDS)


@router.get("/run")
def run(view: Seen) -> HTMLResponse:
    told = timeline(view.fresh_project, view.query.get("id", ""))
    has_task = any(task.run_id == told.run.run_id for task in task_files(view.project).all())
    return view.show("run", run=told.run, page=view.paged(told.steps, 200), has_task=has_task)


@router.get("/rules")
def rules(view: Seen) -> HTMLResponse:
    return view.show("rules", effects=rule_effects(view.board.project, view.board.window.since))


@router.get("/tasks")
def tasks(view: Seen) -> HTMLResponse:
    return view.show("tasks", page=view.paged(task_files(view.project).all()))


@router.get("/task")
def task(view: Seen) -> HTMLResponse:
    found = task_files(view.project).load(view.query.get("id", ""))
    return view.show("task", task=found, has_run=has_signals(view.fresh_project, found.run_id))


@router.get("/certificates")
def certificates(view: Seen) -> HTMLResponse:
    page = view.paged(measurements.measurement_files(view.project), 10)
    return view.show("certificates", page=page, found=list(map(measurements.summarise, page.items)))


@router.get("/certificate")
def certificate(view: Seen) -> HTMLResponse:
    name, function = view.query.get("id", ""), view.query.get("function", "")
    return page_of(measurements.certificate_page(view.project, name, function))


@router.get("/static/{name}")
def asset(name: str) -> Response:
    if name not in _ASSETS:
        raise HTTPException(404, "There is no such file.")
    folder, kind = _ASSETS[name]
    content = files("afterword.server.web").joinpath(folder, name).read_bytes()
    return Response(content, media_type=kind, headers={"Cache-Control": "private, max-age=300"})


def _is_due_to_go(pattern: Pattern) -> bool:
    done = pattern.verification
    return done is not None and done.retire is not None and done.standing != "retired"


def _pattern(view: View, name: str) -> Pattern:
    entry = view.board.entries.get(name)
    wanted = entry.successor if entry and entry.successor else name
    for found in view.board.placed.patterns:
        if found.id == wanted:
            return found
    cause = f"No run in {view.board.window.describe()} speaks of a pattern {printable(name, 40)}."
    raise AfterwordError("not_found", cause)


def _chosen_runs(view: View) -> list[Run]:
    """The runs behind a figure, as its link names them."""
    found, query = view.board.runs, view.query
    if name := query.get("pattern"):
        found = view.board.runs_named({e.run_id: e.at for e in _pattern(view, name).evidence})
    elif rule := query.get("rule"):
        found = view.board.runs_with(rule, "firing", "due")
    elif rule := query.get("violated"):
        found = view.board.runs_with(rule, "violation")
    found = list(filter(view.board.scope.holds, found))
    if kind := view.choice("show", list(KINDS)):
        found = list(filter(KINDS[kind], found))
    if claim := view.choice("claim", _SCORES):
        found = [run for run in found if run.confidence == int(claim)]
    if grade := view.choice("grade", _SCORES):
        found = [run for run in found if run.quality == int(grade)]
    if version := query.get("version"):
        found = [run for run in found if (run.skill_hash or UNKNOWN) == version]
    try:
        start = parse_iso(query["from"]) if "from" in query else float("-inf")
        end = parse_iso(query["to"]) if "to" in query else float("inf")
    except (ValueError, OverflowError):
        raise AfterwordError("usage", "The filters from and to are ISO 8601 times.") from None
    return [run for run in found if start <= run.at < end]
