"""What grading keeps between calls. Either file can be lost, and is then made again."""

from collections.abc import Sequence
from typing import Any

from afterword.clients.git.change import Commit, FileChange, Hunk
from afterword.clients.git.diffs import read_changes
from afterword.core.estimate import Estimate
from afterword.core.to_json import to_json
from afterword.learning.outcomes.grading import Grade, Grading, Survival
from afterword.store.cache import read_cache, write_cache
from afterword.store.project import Project

_CHANGES, _GRADING = "changes-1", "grading-1"


def changes_of(project: Project, commits: Sequence[Commit]) -> dict[str, list[FileChange]]:
    """Each commit's changes. Git is asked only for those that are new since the last call."""
    wanted = {commit.id: commit for commit in commits}

    def parse(saved: Any) -> tuple[dict[str, Any], dict[str, list[FileChange]]]:
        stored = {key: files for key, files in saved.items() if key in wanted}
        return stored, {key: [_unpack(*file) for file in files] for key, files in stored.items()}

    stored, changes = read_cache(project.places, _CHANGES, parse) or ({}, {})
    new = [commit for key, commit in wanted.items() if key not in changes]
    for done, (key, files) in enumerate(read_changes(project.places.root, new)):
        project.progress.step("Reading commits", done, len(new))
        changes[key], stored[key] = files, [_pack(file) for file in files]
    if new:
        write_cache(project.places, _CHANGES, stored)
    return changes


def last_grading(project: Project, key: str, now: float) -> Grading | None:
    """The last result, if it was made from the same facts and no work has come of age since."""

    def parse(saved: Any) -> Grading | None:
        if saved["key"] != key or not saved["made"] <= now < (saved["until"] or now + 1):
            return None
        fields = saved["grading"]
        fields["grades"] = tuple(
            Grade(**{**grade, **{key: tuple(grade[key]) for key in ("commits", "squashed", "by")}})
            for grade in fields["grades"]
        )
        for side in ("agent", "other"):
            share = Estimate(**fields[side].pop("kept_share"))
            fields[side] = Survival(**fields[side], kept_share=share)
        return Grading(**fields)

    return read_cache(project.places, _GRADING, parse)


def keep_grading(project: Project, key: str, grading: Grading, now: float, until: float) -> None:
    saved = {"key": key, "made": now, "until": until, "grading": grading}
    write_cache(project.places, _GRADING, to_json(saved))


def _pack(change: FileChange) -> list[Any]:
    hunks = [
        [start, *("".join(mark + "," for mark in marks) for marks in (removed, added))]
        for start, removed, added in change.hunks or ()
    ]
    return [change.old_path, change.path, None if change.hunks is None else hunks]


def _unpack(old_path: str, path: str, hunks: list[Any] | None) -> FileChange:
    unpacked = hunks and [
        Hunk(int(start), removed.split(",")[:-1], added.split(",")[:-1])
        for start, removed, added in hunks
    ]
    return FileChange(old_path, path, unpacked)
