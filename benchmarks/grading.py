"""Time grading on a generated history, beside git printing the same commits' patches."""

import argparse
import random
import subprocess
from pathlib import Path

from harness import cpu_seconds, row, scratch

from afterword.core.options.grade import MAX_COMMITS
from afterword.learning.outcomes.grade import grade
from afterword.store.project import open_project

FILES, LINES, EDITED = 300, 200, 20
START = 1_500_000_000


def add_commits(folder: Path, numbers: range, files: dict[int, list[str]]) -> None:
    """An hour apart. Each rewrites a few lines of one file, and an agent co-authors one in four."""
    importer = ["git", "-C", folder, "fast-import", "--quiet"]
    with subprocess.Popen(importer, stdin=subprocess.PIPE, text=True) as process:
        assert process.stdin
        for number in numbers:
            chance = random.Random(number)
            name, start = chance.randrange(FILES), chance.randrange(LINES)
            lines = files.setdefault(name, [f"old_{name}_{n}()\n" for n in range(LINES)])
            lines[start : start + EDITED] = [f"new_{number}_{n}()\n" for n in range(EDITED)]
            helper = "\n\nCo-Authored-By: Claude <noreply@anthropic.com>" * (number % 4 == 0)
            message, content = f"Change {number}{helper}", "".join(lines[:LINES])
            parent = "from refs/heads/main^0\n" * (0 < number == numbers.start)
            process.stdin.write(
                f"commit refs/heads/main\n"
                f"committer Test <test@example.com> {START + 3600 * number} +0000\n"
                f"data {len(message)}\n{message}\n{parent}"
                f"M 100644 inline f{name}.py\ndata {len(content)}\n{content}\n"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=50_000)
    commits = parser.parse_args().commits
    with scratch() as folder:
        subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
        files: dict[int, list[str]] = {}
        add_commits(folder, range(commits), files)
        log = ["git", "-C", folder, "log", "-p", f"-{MAX_COMMITS.default}"]
        baseline = cpu_seconds(lambda: subprocess.run(log, capture_output=True, check=True))
        with open_project(folder) as project:
            assert project.store
            first = cpu_seconds(grade, project)
            again = cpu_seconds(grade, project)
            add_commits(folder, range(commits, commits + 1), files)
            one_more = cpu_seconds(grade, project)
            assert grade(project).grades
    for measure, ours, peer, theirs, most in (
        (f"First grading, {commits:,} commits", first, "`git log -p` of those read", baseline, 5),
        ("After one new commit", one_more, "first grading", first, 0.5),
        ("With nothing new", again, "first grading", first, 0.1),
    ):
        ratio = f"{ours:.2f} s ({ours / theirs:.2f}×)"
        row(measure, ratio, f"{peer}: {theirs:.2f} s", f"at most {most}×", ours <= most * theirs)


if __name__ == "__main__":
    main()
