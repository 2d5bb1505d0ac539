"""The runs after the story: enough of them to verify, to see drift, and to judge a sign."""

import json
import time
from dataclasses import dataclass

from afterword.core.clock import iso
from afterword.hook.main import respond
from afterword.intake.importing import Importer
from afterword.learning.patterns.verification import Verification
from afterword.learning.review import review
from afterword.learning.rule_effects.effects import RuleEffect
from afterword.learning.trials.checkout import sealed_off
from afterword.learning.trust.drift import Alarm
from afterword.setup.demo.workshop import AGENT, LOCK_FILE, SKILL, Workshop
from afterword.store.project import Project

RUNS = 120
_WORSE_FROM = 80
HOOKED_RUNS = 40


@dataclass(frozen=True, slots=True)
class Later:
    """What `review` then finds. `removal` is the branch that retires the lesson."""

    runs: int
    hooked_runs: int
    verification: Verification | None
    alarms: tuple[Alarm, ...]
    rules: tuple[RuleEffect, ...]
    removal: str | None


def play_on(project: Project, workshop: Workshop, pattern_id: str, since: float) -> Later:
    _report_runs(project, since, time.time())
    with sealed_off():  # so that the hook keeps nothing in the user's state folder
        for number in range(HOOKED_RUNS):
            _run_under_the_hook(workshop, number)
    workshop.drop_the_index(time.time())
    done = review(project, window="7d", propose=True)
    return Later(
        RUNS,
        HOOKED_RUNS,
        next((p.verification for p in done.survey.patterns if p.id == pattern_id), None),
        done.trust.over_time.alarms,
        tuple(effect for effect in done.effects.rules if effect.holdout),
        next((p.branch for p in done.proposals if p.removes), None),
    )


def _report_runs(project: Project, start: float, end: float) -> None:
    """None meets the gap. The agent stays as sure as ever, while its work gets worse."""
    documents = []
    for number in range(RUNS):
        at = start + (end - start) * number / RUNS
        run = {"schema_version": "0.1.0", "run_id": f"later-{number}", "timestamp": iso(at)}
        claim = {"self_assessment": {"confidence": 5}, "skill_used": SKILL}
        is_poor = number % 10 < (7 if number >= _WORSE_FROM else 1)
        grade = {"quality_rating": 2 if is_poor else 5}
        documents += [
            {"signal_type": "execution", "agent_name": AGENT, **run, **claim},
            {"signal_type": "outcome", "agent_name": "scripted-reviewer", **run, **grade},
        ]
    importer = Importer(project)
    importer.text("\n".join(map(json.dumps, documents)), "the later runs")
    importer.finish()


def _run_under_the_hook(workshop: Workshop, number: int) -> None:
    """The agent edits a lock file by hand, and mostly does so again unless a sign speaks."""
    event = {
        "session_id": f"demo-{number}",
        "cwd": str(workshop.folder),
        "hook_event_name": "PreToolUse",
        "tool_name": "Edit",
        "tool_input": {"file_path": str(workshop.folder / LOCK_FILE)},
    }
    answer = respond([], json.dumps({**event, "tool_use_id": "first"}).encode())
    was_told = LOCK_FILE in answer  # the hook may also have other things to say
    if not was_told or number % 10 == 0:
        respond([], json.dumps({**event, "tool_use_id": "second"}).encode())
