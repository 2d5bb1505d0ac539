"""`afterword traces import` on a gigabyte of traces, beside parsing their JSON alone."""

import argparse
import json
import random
import shutil
import sys
from pathlib import Path
from typing import Any

from harness import AFTERWORD, row, run, scratch

from tests.support import traces

PARSE = """
import json, sys
with open(sys.argv[1], "rb") as file:
    for line in file:
        json.loads(line)
"""
KINDS = {
    "chats": "support chats as message lists, each with a score",
    "coding": "coding runs as message lists, each with a score",
    "spans": "support chats as OTLP spans",
}
WORDS = "order refund parcel address invoice card delivery account seat booking date please".split()  # noqa: SIM905
MARK = "@@@@@@@@"  # becomes the run's number, so that no two runs are the same


def chat(chance: random.Random) -> list[Any]:
    """As tau-bench's airline runs: about 20 KB, with 26 messages and 6 calls, of which 6% fail."""

    def text(words: int) -> str:
        return " ".join(chance.choices(WORDS, k=words))

    script: list[Any] = [("system", text(900))]
    for _ in range(7):
        script.append(("user", f"{text(20)} {MARK}"))
        if chance.random() < 0.85:
            found = json.dumps([{word: text(2) for word in WORDS} for _ in range(3)])
            failed = chance.random() < 0.06
            result = f"Error: {chance.choice(WORDS)} W{MARK} is locked" if failed else found
            script.append(
                ("call", f"update_{chance.choice(WORDS)}", {"id": MARK, "note": text(9)}, result)
            )
        script.append(("say", f"{text(30)}.\n{text(30)}."))
    return script


def coding(chance: random.Random) -> list[Any]:
    """About 25 commands, of which two fail. Most of the bytes are files and output."""

    def text(lines: int) -> str:
        return "".join(f'    {" ".join(chance.choices(WORDS, k=5))} = "x"\n' for _ in range(lines))

    def shell(command: str, status: int, output: str) -> Any:
        return "call", "bash", {"command": command}, f"Exit code: {status}\n{output}"

    script: list[Any] = [("system", text(60)), ("user", f"Mend issue {MARK}.\n{text(30)}")]
    for _ in range(2):
        name = f"{chance.choice(WORDS)}_{MARK}"
        script += [
            shell(f"cat src/{chance.choice(WORDS)}.py", 0, text(int(chance.lognormvariate(4, 1))))
            for _ in range(8)
        ]
        failure = f"{text(40)}E   KeyError: '{name}'\n1 failed, 8 passed in 0.3s"
        script += [shell(f"pytest tests/test_{name}.py -q", 1, failure), ("say", "Mending it.")]
        script += [shell(f"sed -i s/a/b/ src/{name}.py", 0, ""), shell("git diff", 0, text(30))]
        script.append(shell(f"pytest tests/test_{name}.py -q", 0, "9 passed in 0.3s"))
    return [*script, ("say", "I mended it. All tests pass.")]


def generate(path: Path, kind: str, megabytes: int) -> int:
    chance, lines = random.Random(0), []
    for _ in range(300):
        script = coding(chance) if kind == "coding" else chat(chance)
        record = {"task_id": MARK, "reward": chance.randrange(2), "messages": traces.openai(script)}
        if kind == "spans":
            record = traces.otlp(traces.genai_spans(script, "a" * 24 + MARK))
        lines.append(json.dumps(record) + "\n")
    size = number = 0
    with path.open("w") as file:
        while size < megabytes * 1e6:
            size += file.write(chance.choice(lines).replace(MARK, f"{number:08}"))
            number += 1
    return number


def as_array(lines: Path, array: Path) -> None:
    with lines.open() as source, array.open("w") as file:
        file.writelines(("," if n else "[") + line.rstrip("\n") for n, line in enumerate(source))
        file.write("]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1_000, help="the size of each file")
    parser.add_argument("--kind", choices=KINDS, action="append", help="only this kind of trace")
    given = parser.parse_args()
    for kind in given.kind or KINDS:
        with scratch() as work:
            lines, array = work / "traces.jsonl", work / "traces.json"
            runs = generate(lines, kind, given.megabytes)
            files = {"JSON Lines": lines}
            if kind == "chats":
                as_array(lines, array)
                files["one array"] = array
            for form, path in files.items():
                shutil.rmtree(work / ".afterword", ignore_errors=True)
                parsing = run([sys.executable, "-c", PARSE, lines])
                cost = run([*AFTERWORD, "traces", "import", path, "--json"])
                assert cost.data["runs"] == runs, cost.data
                name = f"{given.megabytes:,} MB, {form}: {runs:,} {KINDS[kind]}"
                ratio = cost.cpu / parsing.cpu
                ours, peer = f"{cost.cpu:.1f} s, {ratio:.1f} times", f"{parsing.cpu:.1f} s to parse"
                row(f"{name}; CPU time", ours, peer, "at most 4 times", ratio <= 4)
                row(
                    "Its peak memory",
                    f"{cost.megabytes:.0f} MB",
                    "",
                    "under 400 MB",
                    cost.megabytes < 400,
                )


if __name__ == "__main__":
    main()
