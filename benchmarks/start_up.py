"""Everyday commands on a store of three signals, in bare interpreter starts."""

import os
import sys
from statistics import median

from harness import AFTERWORD, ROOT, need_model, row, run, scratch

ROUNDS = 15
MOST = 30


def main() -> None:
    model = need_model()
    run([sys.executable, "-m", "compileall", "-q", ROOT / "src"])
    with scratch():
        run(["git", "init", "-q"])
        run(["git", "commit", "-q", "--allow-empty", "-m", "Start"])
        run([*AFTERWORD, "init", "--host", "claude"])
        scores = ("--confidence=3", "--accuracy=4", "--completeness=4")
        for note in ("No word on the lock file.", "The lock file is undocumented.", "Lock file?"):
            run([*AFTERWORD, "signals", "emit", *scores, "--tsg-gap", note])
        # Only the first review needs the model, as for a user who has it in the hub's cache.
        run([*AFTERWORD, "review"], env=os.environ | {"AFTERWORD_MODEL_DIR": model})
        ours = {
            f"`{name}`": [*AFTERWORD, *name.split()]
            for name in ("review", "patterns list", "doctor")
        }
        commands = {
            "bare": [sys.executable, "-c", "pass"],
            **ours,
            "`import sqlalchemy`": [sys.executable, "-c", "import sqlalchemy"],
        }
        rounds = [{name: run(line).wall for name, line in commands.items()} for _ in range(ROUNDS)]
    seconds = {name: median(each[name] for each in rounds) for name in commands}
    bare = seconds.pop("bare")
    for name, taken in seconds.items():
        target = (f"at most {MOST}×", taken / bare <= MOST) if name in ours else ()
        row(
            name,
            f"{taken * 1000:.0f} ms, {taken / bare:.1f}×",
            f"a bare start: {bare * 1000:.0f} ms",
            *target,
        )


if __name__ == "__main__":
    main()
