"""Grade runs by what became of their work on the default branch, and record the outcomes."""

import contextlib
import hashlib
import time
from dataclasses import replace

from afterword import __version__
from afterword.clients.forges.forge import PullRequest
from afterword.clients.git import history as git_history
from afterword.clients.git.change import Commit
from afterword.clients.git.refs import read_refs
from afterword.core.clock import DAY
from afterword.core.errors import AfterwordError
from afterword.core.options import grade as options
from afterword.core.text import count
from afterword.learning.outcomes.attribution import run_ids
from afterword.learning.outcomes.cache import changes_of, keep_grading, last_grading
from afterword.learning.outcomes.forge_cache import load_known
from afterword.learning.outcomes.grade_branch import survey
from afterword.learning.outcomes.grading import Grading
from afterword.learning.outcomes.ledger import Ledger
from afterword.learning.outcomes.line_survival import Rubric
from afterword.learning.outcomes.record import record, squashed_commits
from afterword.learning.outcomes.reviewed import Held, held_by_run
from afterword.learning.outcomes.work import JOURNAL_KINDS, Claim, commit_names, gather
from afterword.signals.writer import compose
from afterword.store import events, identities
from afterword.store.database import Store
from afterword.store.events import events_watermark
from afterword.store.project import Project


def grade(
    project: Project,
    *,
    now: float | None = None,
    settle_days: float | None = None,
    max_commits: int | None = None,
) -> Grading:
    """Call it after `collect` and any `sync_forge`. Where git has no answer, `skipped` says why."""
    if not project.places.is_git:
        return Grading(skipped="This folder is not in a git repository.")
    settings, now = project.settings, time.time() if now is None else now
    settle = settings[options.SETTLE_DAYS] if settle_days is None else settle_days
    rubric = Rubric(settle * DAY, settings[options.REWORK_DAYS] * DAY)
    limit = settings[options.MAX_COMMITS] if max_commits is None else max_commits
    try:
        grading = _current(project, rubric, limit, now)
    except AfterwordError as error:
        if not error.code.startswith("git_"):
            raise
        return Grading(skipped=str(error))
    return record(project.store, grading, now) if grading.grades else grading


def _current(project: Project, rubric: Rubric, limit: int, now: float) -> Grading:
    root = project.places.root
    refs = read_refs(root, project.settings[options.DEFAULT_BRANCH])
    if not refs.defaults:
        return Grading(skipped="This repository has no commits yet.")
    branch, edge = refs.defaults[0], git_history.shallow_edge(root)
    tips = sorted({other.commit for other in refs.branches})
    journal = events_watermark(project.store, (*JOURNAL_KINDS, "link"))
    agents = project.settings[options.AGENTS]
    pulls = _pull_requests(project)
    facts = (__version__, branch.label, branch.commit, tips, edge, journal, rubric, limit, agents)
    key = hashlib.sha256(repr((facts, pulls)).encode()).hexdigest()
    if grading := last_grading(project, key, now):
        return grading
    grading, until = _survey(project, branch.commit, set(edge), pulls, rubric, limit, now)
    grading = replace(grading, branch=branch.label)
    keep_grading(project, key, grading, now, until)
    return grading


def _pull_requests(project: Project) -> list[PullRequest]:
    """Those last read from the forge, if this clone has their commits."""
    pulls = [pull for pull in load_known(project).pulls.values() if pull.commit_ids]
    ids = {commit_id for pull in pulls for commit_id in pull.commit_ids}
    here = git_history.named_commits(project.places.root, ids)
    return [pull for pull in pulls if pull.head in here and pull.base in here]


def _survey(
    project: Project,
    tip: str,
    edge: set[str],
    pulls: list[PullRequest],
    rubric: Rubric,
    limit: int,
    now: float,
) -> tuple[Grading, float]:
    root, store = project.places.root, project.store
    history = git_history.latest_commits(root, tip, limit)
    read = {commit.id for commit in history}
    cut, oldest = None, 0.0
    if any(parent not in read for commit in history for parent in commit.parents):
        cut = f"Grading went back {count(len(history), 'commit')}, and no further."
    elif not edge.isdisjoint(read):
        cut = "This clone is shallow; `git fetch --unshallow` lets older work be graded."
    if cut:  # older work can't be seen whole, and keeps whatever outcome it has
        oldest = min(commit.at for commit in history)

    records = events.events(store, kinds=JOURNAL_KINDS, since=oldest)
    remembered = squashed_commits(store, oldest)
    named = git_history.named_commits(root, commit_names(records, remembered))
    commits = history + [
        c for c in git_history.unmerged_commits(root, tip, limit) if c.at >= oldest
    ]
    pulls = [pull for pull in pulls if (pull.closed_at or now) >= oldest]
    reviewed = [
        Held(pull, git_history.commits_between(root, pull.base, pull.head)) for pull in pulls
    ]
    # One that reaches a first commit has lost its base beyond a shallow clone's edge.
    reviewed = [one for one in reviewed if all(commit.parents for commit in one.commits)]
    commits += [commit for one in reviewed for commit in one.commits]
    names = {name for commit in commits for name in run_ids(commit)}
    own_ids = _own_ids(store, names.union(*(pull.run_ids for pull in pulls)))
    claims = gather(commits, records, named, own_ids, remembered)
    held = held_by_run(reviewed, claims, own_ids)
    claimed: list[Commit] = []
    for run_id, all_held in held.items():
        for one in all_held:
            claims.setdefault(run_id, Claim(found_by="pull request"))
            claims[run_id].commits |= {commit.id: commit for commit in one.own}
            claimed += one.commits
    claimed += [commit for claim in claims.values() for commit in claim.commits.values()]
    changes = changes_of(project, [c for c in history + claimed if c.id not in edge])
    agents = project.settings[options.AGENTS]
    grading, until = survey(Ledger(history, changes), claims, rubric, now, agents, held)
    return replace(grading, limit=cut), until


def _own_ids(store: Store, names: set[str]) -> dict[str, str]:
    """The run that each trailer stands for: its id as a signal would hold it, through any link."""
    probe = {"signal_type": "outcome", "quality_rating": 3}
    stored = {}
    for name in names:
        with contextlib.suppress(AfterwordError):
            stored[name] = compose({**probe, "run_id": name}).run_id
    with store.read() as connection:
        linked = identities.resolve(store, connection, set(stored.values()))
    return {name: linked.get(run_id, run_id) for name, run_id in stored.items()}
