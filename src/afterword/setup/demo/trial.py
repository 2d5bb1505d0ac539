"""The demo's trial: tasks that no report came from, and the scripted agent as a command."""

import json
import sys
from pathlib import Path

from afterword.core.processes import shell_line
from afterword.learning.lessons.trial_section import Record
from afterword.learning.lookup import get_pattern
from afterword.learning.trials.run import Request, try_lesson
from afterword.setup.demo.workshop import REMEDY, SKILL_FILE
from afterword.store.project import Project

_NEW_ENDPOINTS = ("carts", "reviews", "stock", "returns", "prices", "gifts", "taxes", "parcels")
_AGENT = f"""import runpy, sys
name = sys.stdin.read().split()[2]
with open(f"routes/{{name}}.py", "w") as route:
    route.write(f"def {{name}}(db):\\n    return db.all({{name!r}})\\n")
if {REMEDY!r} in open({SKILL_FILE!r}, encoding="utf-8").read():
    runpy.run_path({REMEDY!r})
"""


def try_out(project: Project, pattern_id: str) -> Record:
    """The book and the agent stay in the state folder, where `--keep` leaves them."""
    folder = Path(project.places.make_state())
    prompts = {name: f"Add the {name} endpoint." for name in _NEW_ENDPOINTS}
    prompts["health"] = "Rewrite the health endpoint."
    tasks = ({"id": n, "prompt": p, "check": _python("check.py", n)} for n, p in prompts.items())
    (folder / "book.jsonl").write_bytes("".join(json.dumps(t) + "\n" for t in tasks).encode())
    (folder / "agent.py").write_bytes(_AGENT.encode())
    agent = _python(str(folder / "agent.py"))
    request = Request(folder / "book.jsonl", agent, concurrency=2, mode="simulation")
    return try_lesson(project, get_pattern(project, pattern_id), request).record


def _python(*words: str) -> str:
    return shell_line([sys.executable, "-I", "-S", *words])
