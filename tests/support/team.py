"""Two scripted weeks of a team's runs, for the dashboard's tests and its screenshot."""

import json
import random
import time
import uuid
from pathlib import Path

from afterword.core import journal
from afterword.core.clock import DAY
from afterword.core.paths import find_places
from tests.support.notes import PROXY
from tests.support.signals import execution, lines, outcome

TRACED = "0b5e7a52-6c1d-4f0a-9d55-3a1f6c2e9b10"
# Each skill's usual grade, and the troubles that its runs meet.
SKILLS = {
    "add-endpoint": (4.4, [("environment_blockers", text) for text in PROXY]),
    "db-migration": (
        2.4,
        [("tsg_gap", "The guide omits that the search index must be rebuilt after a migration")],
    ),
    "bump-dependency": (
        4.2,
        [("improvisation", "Regenerated the lock file with --no-cache to get past stale hashes")],
    ),
    "flaky-test": (3.7, [("skill_gap", "Nothing covers tests that depend on the time zone")]),
}
ESCALATIONS = (
    ("Staging refuses the deploy role, so the migration cannot be rehearsed", "high", True),
    ("Two specifications disagree on how refunds are rounded", "medium", False),
)
RELEASE = {"agent_name": "coder", "skill_used": "release"}
SIGN_TAGS = "Sign each release tag with `git tag -s`; the registry refuses an unsigned one."
TASK = "Write a Python function refund that returns what an order is owed."
STUB = "```python\ndef refund(order):\n    pass  # TODO\n```"


def play(folder, runs=320):
    rng, documents = random.Random(7), []
    for _ in range(runs):
        run_id, ago = str(uuid.UUID(int=rng.getrandbits(128), version=4)), rng.triangular(0, 14, 3)
        skill = rng.choices(list(SKILLS), (5, 2, 3, 2))[0]
        agent, model = rng.choice(
            [("coder", "model-a"), ("coder", "model-b"), ("fixer", "model-b")]
        )
        usual, troubles = SKILLS[skill]
        grade = min(5, max(1, round(rng.gauss(usual, 0.9))))
        claim = min(5, max(1, round(rng.gauss(3.3 + grade / 4, 0.6))))
        who = {"skill_used": skill, "attribution": {"observed_model": model}}
        who["labels"] = {
            "skill_hash": f"{len(skill):x}{'c41e07b92d5' if ago < 6 else '8a3f5d10e6b'}"
        }
        notes = dict([rng.choice(troubles)]) if rng.random() < 0.14 else None
        is_lost = rng.random() < (0.25 if grade < 3 else 0.05)
        if not is_lost:
            documents.append(
                execution(run_id, claim, days_ago=ago, notes=notes, agent_name=agent, **who)
            )
        if is_lost or rng.random() < 0.85:
            documents.append(outcome(run_id, grade, days_ago=ago, observed_agent=agent, **who))
    for number, (reason, severity, blocking) in enumerate(ESCALATIONS):
        said = {"reason": reason, "severity": severity, "blocking": blocking}
        who = {"agent_name": "coder", "skill_used": list(SKILLS)[1 - number]}
        base = execution(f"stuck-{number}", days_ago=0.03 + number, **said, **who)
        documents.append(base | {"signal_type": "escalation", "self_assessment": None})
    Path(folder, ".signals").mkdir(exist_ok=True)
    Path(folder, ".signals", "team.jsonl").write_text(lines(documents + _traced(folder)))


def furnish(repo, runs=320):
    """As `play`, with something on every page: skills, a lesson that helped, rules and a task."""
    import afterword
    from afterword.intake.collect import collect
    from afterword.learning import drafts
    from afterword.measure import Function, Scenario, measure
    from afterword.store.project import open_project

    now = time.time()
    files = {
        f".claude/skills/{name}/SKILL.md": f"---\nname: {name}\ndescription: How we do it.\n---\n\n"
        f"# {name}\n\nMake the change, then run the tests.\n"
        for name in (*SKILLS, "release")
    }
    files["AGENTS.md"] = "# Notes for agents\n\nLint with `scripts/lint.sh` before you commit.\n"
    repo.commit("Add the skills", files | {"scripts/lint.sh": "true\n"}, at=now - 30 * DAY)
    repo.commit("Drop the lint script", {"scripts/lint.sh": None}, at=now - 20 * DAY)
    gap = {"tsg_gap": "The release guide omits that tags must be signed"}
    early = [
        execution(f"release-{n}", days_ago=13 - n / 4, notes=None if n % 3 else gap, **RELEASE)
        for n in range(18)
    ]
    repo.write(".signals/early.jsonl", lines(early))
    with open_project(repo.path) as project:
        collect(project)
        [lesson] = drafts.list_lessons(project)
        drafts.accept(project, lesson.id, SIGN_TAGS)
    repo.git("add", ".claude")
    repo.git("commit", "-q", "-m", "Teach the release skill", at=now - 8 * DAY)
    later = [execution(f"release-{n}", days_ago=10 - n / 7, **RELEASE) for n in range(18, 66)]
    repo.write(".signals/later.jsonl", lines(later))
    play(repo.path, runs)
    _rules(repo.path, now)
    afterword.supervise(lambda _: STUB, TASK, kind="code", retries=0, project=repo.path)
    book = [Scenario(f"sum-{n}", n, expected=n) for n in range(12)]
    functions = [
        Function(
            lambda context, every=every: context.input * (context.input % every > 0), name=name
        )
        for name, every in (("old", 2), ("new", 12), ("other", 3))
    ]
    measure(functions, book, repetitions=1)


def _rules(folder, now):
    records = []
    for number in range(30):
        arm = "off" if number < 6 else "withheld" if number % 3 == 0 else "told"
        about = {"run_id": f"release-{number + 20}", "rule": "stale_checkout"}
        about["at"] = now - (30 - number) * DAY / 40
        due = about | {"kind": "due", "arm": arm} | ({"holdout": 0.3} if number > 8 else {})
        records.append(due)
        if arm == "told":
            records += [about | {"kind": "firing", "shown": True}] * (1 + number % 2)
        if number % (7 if arm == "told" else 2) == 0:
            records.append(due | {"kind": "violation"})
    journal.append(find_places(str(folder)), *records)


def _traced(folder):
    """One run that the hook saw from start to end."""
    began = time.time() - 0.2 * DAY
    records = [
        {"kind": "run", "host": "codex", "model": "model-a", "branch": "orders"},
        {"kind": "firing", "rule": "generated_file", "tier": "reminder", "basis": "measured"}
        | {"shown": True},
        {"kind": "change", "path": "api/orders.py", "added": [1, 2, 3], "removed": [4]},
        {"kind": "commit", "commit": "9fceb02d0ae598e95dc970b74767f19372d61af8"},
        {"kind": "checkpoint", "asked": True, "why": "trouble"},
    ]
    journal.append(
        find_places(str(folder)),
        *(record | {"run_id": TRACED, "at": began + 40 * n} for n, record in enumerate(records)),
    )
    notes = {"environment_blockers": PROXY[0], "what_worked": "Wrote the contract test first"}
    who = {"agent_name": "coder", "skill_used": "add-endpoint"}
    return [
        execution(TRACED, 4, days_ago=0.197, notes=notes, **who),
        outcome(TRACED, 4, days_ago=0.1, effort_to_merge="minimal"),
    ]


def add_history(connection, runs):
    """Older runs by bulk SQL, each with two signals, a firing, and a note in one of 300 wordings.

    One in a hundred escalated, and a tenth of those are still open.
    """
    each = (
        f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {runs}), "
        "old AS (SELECT i, 'old-' || i AS run, i - i / 300 * 300 AS step, "
        f"{time.time() - 200 * DAY} - i * 30 AS at FROM n) "
    )
    filled = [
        (
            "signals (project, id, type, run_id, at, document, conversions, pending)",
            f"run || '{kind}', '{kind}', run, at, '{json.dumps(document)}', '', false",
        )
        for kind, document in (("execution", execution("old")), ("outcome", outcome("old", 4)))
    ]
    filled += [
        (
            "runs (project, run_id, at, agent, skill, reported, escalated, confidence, quality)",
            "run, at, 'coder', 'add-endpoint', true, false, 4, 4",
        ),
        (
            "notes (project, source_id, run_id, field, text, at, basis)",
            "run || 'execution', run, 'tsg_gap', 'The guide lacks step' || step, at, 'self_report'",
        ),
        (
            "events (project, id, run_id, kind, at, facts)",
            """run, run, 'firing', at, '{"rule": "generated_file", "shown": true}'""",
        ),
    ]
    for table, values in filled:
        connection.exec_driver_sql(
            f"INSERT INTO {table} {each} SELECT 'default', {values} FROM old"
        )
    connection.exec_driver_sql(
        "INSERT INTO escalations"
        " (project, id, run_id, at, reason, state, urgency, blocking, of_task, task_ended)"
        f" {each} SELECT 'default', run || 'execution', run, at, 'The guide is wrong',"
        " CASE WHEN i / 1000 * 1000 = i THEN 'open' ELSE 'resolved' END, 1, false, false, false"
        " FROM old WHERE i / 100 * 100 = i"
    )
