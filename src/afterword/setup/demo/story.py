"""Four days: the same gap three times, a lesson, its trial, and a run that already knows."""

import time
from dataclasses import dataclass
from pathlib import Path

from afterword.core.clock import DAY
from afterword.core.errors import AfterwordError
from afterword.core.paths import find_places
from afterword.core.progress import Progress
from afterword.core.settings import Settings
from afterword.learning.lessons.trial_section import Record
from afterword.learning.review import Review, review
from afterword.setup.demo.later import Later, play_on
from afterword.setup.demo.trial import try_out
from afterword.setup.demo.workshop import SKILL_FILE, Script, Work, Workshop
from afterword.store.project import Project

_SCRIPTS = (
    Script(
        "orders",
        "The guide never says that the route index goes stale after a new route is added.",
        "Ran `python reindex.py` to rebuild the stale route index before the check.",
    ),
    Script(
        "refunds",
        "After adding a route the check complains of a stale route index, which no doc explains.",
        "Ignored the stale route index error and committed anyway.",
        finds_remedy=False,
    ),
    Script(
        "invoices",
        "Undocumented: a new route leaves the route index stale, so the check fails.",
        "Rebuilt the stale route index with `python reindex.py`.",
    ),
)


@dataclass(frozen=True, slots=True)
class Story:
    """`review` is the one on the fourth morning, and `after` the one that evening."""

    agent: str
    days: tuple[Work, ...]
    review: Review
    trial: Record
    diff: str
    after: Review
    later: Later


def play(folder: Path, progress: Progress) -> Story:
    now = time.time()
    workshop = Workshop(folder, now - 9 * DAY)
    days = []
    for days_ago, script in zip((3, 2, 1), _SCRIPTS, strict=True):
        at = now - days_ago * DAY
        days.append(workshop.work(script, at))
        if not days[-1].passed:
            workshop.git(at + DAY / 8, "revert", "--no-edit", days[-1].commit)

    with Project(find_places(str(folder)), progress) as project:
        project.settings = Settings(project.places, sealed=True)
        morning = review(project, window="7d", propose=True)
        made = next((proposal for proposal in morning.proposals if proposal.branch), None)
        if made is None:
            raise AfterwordError("demo_failed", "The demo's three reports led to no lesson.")
        branch, trial = str(made.branch), try_out(project, made.pattern_id)
        diff = workshop.git(now, "diff", "--unified=0", "main", branch, "--", SKILL_FILE)
        merged_at = now - DAY / 3  # so that the later runs are in the past too
        workshop.git(merged_at, "merge", "-q", "--no-ff", "-m", "Merge the lesson", branch)
        days.append(workshop.work(Script("coupons"), merged_at + 60))
        evening = review(project, window="7d")
        later = play_on(project, workshop, made.pattern_id, merged_at + 120)
        return Story("scripted", tuple(days), morning, trial, diff, evening, later)
