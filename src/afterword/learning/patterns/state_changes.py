"""Record a step in a pattern's life."""

import time
from dataclasses import replace

from afterword.learning.patterns import registry
from afterword.learning.patterns import store as stored
from afterword.learning.patterns.assess import registered
from afterword.learning.patterns.model import Pattern, State
from afterword.learning.patterns.partnership import agents_of, partnership
from afterword.store import runs as stored_runs
from afterword.store.project import Project


def move_pattern(
    project: Project,
    pattern: Pattern,
    state: State,
    *,
    action_taken: str | None = None,
    action_ref: str | None = None,
    by: str | None = None,
    at: float | None = None,
) -> Pattern:
    """Record a step in a pattern's life. A new action is told in a partnership signal."""
    now, known = time.time(), stored.entries(project.store)
    old = known.get(pattern.id) or registry.Entry(pattern.id, pattern.field, "detected", now, now)
    entry = replace(
        registry.moved(old, state, at or now, by),
        action_taken=action_taken or old.action_taken,
        action_ref=action_ref or old.action_ref,
    )
    pattern, news = registered(pattern, entry), {}
    if entry.action_taken != old.action_taken:
        runs = {run.run_id: run for run in stored_runs.runs(project.store, run_ids=pattern.runs)}
        news[entry.id] = partnership(pattern, agents_of(pattern, runs), now)
    stored.save_entries(project.store, known, known | {entry.id: entry}, news)
    return pattern
