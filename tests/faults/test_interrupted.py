"""A command that is killed, or finds the disk full, harms nothing and can be run again."""

import json
import os
import random
import shutil
import signal
from pathlib import Path

import pytest

from tests.support.signals import execution, lines

pytestmark = pytest.mark.slow

POINTS = int(os.environ.get("FAULT_POINTS", "6"))
SKILL, SETTINGS = "skills/deploy/SKILL.md", ".claude/settings.local.json"
SCORES = ["--confidence", "4", "--accuracy", "4", "--completeness", "4"]
COMMANDS = {
    "emit": ["signals", "emit", "--run-id", "new", "--timestamp", "2026-01-05T10:00:00Z", *SCORES],
    "import": ["signals", "import", "more.jsonl"],
    "review": ["review"],
    "propose": ["patterns", "propose"],
    "init": ["init", "--host", "claude"],
    "measure": ["measure", "run", "agent.py:answer", "--book", "book.csv", "-r1", "-o", "m.json"],
}
FILES = {
    SKILL: "---\nname: deploy\ndescription: Ship it.\n---\n",
    SETTINGS: json.dumps({"env": {"MINE": "kept"}}),
    "more.jsonl": lines(execution(f"more{n}") for n in range(40)),
    "agent.py": "def answer(text):\n    return text.upper()\n",
    "book.csv": "input,expected\na,A\nb,B\nc,C\nd,x\n",
}


class Scene:
    """A project with three acknowledged signals, and what one unharmed command makes of it."""

    def __init__(self, name, repo, cli, victim):
        self.name, self.repo, self.cli, self.victim = name, repo, cli, victim
        repo.commit("Add", FILES)
        for number in range(3):
            notes = {"tsg_gap": "The skill omits the database migration step."}
            document = execution(f"r{number}", notes=notes, skill_used="deploy")
            assert cli("signals", "emit", stdin=json.dumps(document)).status == 0
        if name in ("import", "propose"):  # the others meet a project with no store yet
            assert cli("signals", "list").status == 0
        self.saved = shutil.copytree(repo.path, repo.path.with_name("saved"))
        self.before = self.files()
        if name == "measure":  # the gate's first run is slow, and cached outside the project
            self.run()
        clean = self.run()
        assert clean["status"] == 0, clean
        self.steps, self.after, self.result = clean["steps"], self.files(), self.outcome()

    def run(self, **fault):
        os.chdir(self.saved)
        shutil.rmtree(self.repo.path)
        os.chdir(shutil.copytree(self.saved, self.repo.path))
        return self.victim(COMMANDS[self.name], **fault)

    def files(self):
        """What git would offer to commit, but for the drafts that a kill leaves."""
        names = self.repo.git("ls-files", "-co", "--exclude-standard").splitlines()
        found = {n: Path(n).read_bytes() for n in names if not n.endswith(".tmp")}
        if "m.json" in found:  # it holds times, so it only has to be whole
            found["m.json"] = sorted(json.loads(found["m.json"]))
        return found

    def outcome(self):
        branches = self.repo.git("for-each-ref", "--format=%(refname) %(tree)", "refs/heads")
        states = [pattern["state"] for pattern in self.cli("patterns", "list", "--json").data]
        listed = self.cli("signals", "list", "--all", "--json").data
        runs = sorted((s["run_id"], s.get("action_taken", "")) for s in listed)
        names = self.repo.git("ls-files", "-o", "--exclude-standard").splitlines()
        drafts = [name for name in names if name.endswith(".tmp") and ".signals/" not in name]
        return runs, states, branches, drafts, self.files()

    def harm(self):
        """What went wrong, if anything, as it stands and after running the command again."""
        now = self.files()
        if lost := self.before.keys() - now.keys():
            return f"lost {lost}"
        for name, data in now.items():
            is_whole = data in (self.before.get(name), self.after.get(name))
            if not is_whole and (name, data) != (".afterword/.gitignore", b""):
                return f"{name} is half written or exposed"
        again = self.victim(COMMANDS[self.name])
        if again["status"] != 0:
            return f"the next run failed: {again}"
        changed = [new for new, old in zip(self.outcome(), self.result, strict=True) if new != old]
        return f"the next run ended with {changed}" if changed else None


@pytest.mark.parametrize("name", COMMANDS)
def test_a_kill_or_a_full_disk_leaves_whole_files_and_the_next_run_finishes(
    name, repo, cli, victim
):
    scene = Scene(name, repo, cli, victim)
    points = random.Random(name).sample(range(1, scene.steps + 1), min(POINTS, scene.steps))
    faults = [{"kill_at": point} for point in points]
    faults += [{"file_bytes": size} for size in (0, 100, 40_000)]
    harmed, ends = {}, []
    for fault in faults:
        ended = scene.run(**fault)
        ends.append(ended["status"])
        is_clear = ended["status"] in (0, 1, -signal.SIGKILL)
        if harm := scene.harm() if is_clear else ended:
            harmed[str(fault)] = harm
    print(f"{name}: {len(faults) - len(harmed)} of {len(faults)} survived; {scene.steps} steps")
    assert harmed == {}
    assert -signal.SIGKILL in ends and 1 in ends
