"""Write lessons straight into the working tree: one person needs no pull request."""

import os
from collections.abc import Sequence
from dataclasses import replace

from afterword.checks.observing.observation import REMEMBER
from afterword.core.errors import AfterwordError
from afterword.core.files import Lock, create_file, replace_file
from afterword.core.text import printable
from afterword.learning.lessons.agents_in_use import reading_hosts
from afterword.learning.lessons.inventory import (
    lessons_cap,
    merged_lessons,
    project_refs,
    proposed_lessons,
)
from afterword.learning.lessons.lesson import Lesson
from afterword.learning.lessons.not_followed import already_written
from afterword.learning.lessons.plan import plan_edits
from afterword.learning.lessons.proposal import Edit, Proposal, Status, branch_name
from afterword.learning.lessons.remedy import remedy_for
from afterword.learning.lessons.request import pull_request_text
from afterword.learning.lessons.tree import WorkingTree
from afterword.learning.lessons.trial_records import tried_lesson
from afterword.learning.lessons.wording import word_lesson
from afterword.learning.patterns.model import Pattern
from afterword.learning.patterns.registry import APPLIED
from afterword.learning.patterns.state_changes import move_pattern
from afterword.skills.installed import editable_skills
from afterword.store.project import Project

LOCK_SECONDS = 30


def due(patterns: Sequence[Pattern]) -> list[Pattern]:
    """Those that call for a lesson, and those whose lesson only waits on a branch.

    What a person asked to have remembered comes first, since a file has room for only so many.
    """
    wanting = [
        pattern
        for pattern in patterns
        if pattern.wants_lesson
        or (pattern.state == "in-progress" and pattern.action_taken == "branch_created")
    ]
    return sorted(wanting, key=lambda pattern: pattern.field != REMEMBER)


def named(chosen: Sequence[Pattern]) -> list[Pattern]:
    """A person may ask for a lesson on a pattern that would only be reported or watched."""
    patterns = {pattern.id: pattern for pattern in chosen}
    for pattern in patterns.values():
        if pattern.field == "skill_health":
            raise AfterwordError("no_lesson", f"{pattern.id} is a skill's health, not one trouble.")
        if pattern.state == "wont-fix":
            raise AfterwordError(
                "dismissed",
                f"The pattern {pattern.id} was dismissed.",
                f"`afterword patterns dismiss {pattern.id} --undo` reopens it.",
            )
    return list(patterns.values())


def draft(
    project: Project, pattern: Pattern, *, words: str | None = None, force: bool = False
) -> Proposal:
    """What applying would do to the files as they are now; `drafted` if there is a change to make.

    `words` are a person's, and take the place of the lesson's. With them or with `force`, it is
    added even where the files seem to say it already.
    """
    tree = WorkingTree(project.places.root)
    remedy = remedy_for(project, pattern)
    held = {path: lesson for path, _, lesson in merged_lessons(tree) if lesson.id == pattern.id}
    chosen = next(iter(held.values()), None) or _on_its_branch(project, pattern)
    lesson = chosen or tried_lesson(project, pattern.id) or word_lesson(pattern, remedy)
    if words is not None:
        lesson = (
            lesson
            if (line := own_words(words)) == lesson.text
            else Lesson(lesson.id, line, lesson.runs)
        )

    def proposal(status: Status, edits: Sequence[Edit] = (), reason: str | None = None) -> Proposal:
        text = pull_request_text(pattern, remedy, lesson, [edit.path for edit in edits])
        return Proposal(pattern.id, "pull_request", status, text, lesson, (*edits,), reason=reason)

    if not (held or force or words) and (said := already_written(project, pattern, remedy, tree)):
        return proposal("written", reason=said.sentence)
    cap = lessons_cap(project)
    edits, problems = plan_edits(
        pattern, lesson, tree, editable_skills(project, tree), cap, reading_hosts(project)
    )
    changes = [e for e in edits if e.after != e.before and (words or e.path not in held)]
    if not edits and (words or not held):
        return proposal("refused", reason=" ".join(problems))
    return replace(proposal("drafted" if changes else "exists", changes), warnings=problems)


def apply(
    project: Project, pattern: Pattern, *, words: str | None = None, force: bool = False
) -> Proposal:
    """Write the lesson into all its files or into none, and tell the registry.

    It is planned anew here, so that what a person saved while reading the change is kept.
    """
    with Lock(os.path.join(project.places.make_state(), "apply.lock"), LOCK_SECONDS):
        proposal = draft(project, pattern, words=words, force=force)
        if proposal.status != "drafted":
            return proposal
        try:
            _write(WorkingTree(project.places.root), proposal.edits)
        except AfterwordError as error:
            return replace(proposal, status="refused", edits=(), reason=str(error))
    if pattern.state in ("watching", "detected", "acknowledged") or due([pattern]):
        where = proposal.edits[0].path
        move_pattern(project, pattern, "in-progress", action_taken=APPLIED, action_ref=where)
    return replace(proposal, status="applied")


def own_words(text: str) -> str:
    """A person's wording as one line. It is theirs, so nothing in it is made inert."""
    line = " ".join(text.split()).removeprefix("- ")
    if not line:
        raise AfterwordError("bad_lesson", "The lesson's text is empty.")
    if "<!--" in line or "-->" in line:
        raise AfterwordError(
            "bad_lesson",
            "A lesson cannot hold `<!--` or `-->`: its marker is such a comment.",
        )
    return line


def _on_its_branch(project: Project, pattern: Pattern) -> Lesson | None:
    """A lesson that was proposed keeps its wording, which a person may have changed there."""
    refs = project_refs(project)
    for branch in refs.branches if refs.defaults else ():
        if branch.name == branch_name(pattern.id):
            for _, _, lesson in proposed_lessons(project.places.root, refs.defaults[0], branch):
                return lesson
    return None


def _write(tree: WorkingTree, edits: Sequence[Edit]) -> None:
    done: list[Edit] = []
    try:
        for edit in edits:
            _swap(tree, edit)
            done.append(edit)
    except BaseException:
        for edit in done:
            if edit.before is None:
                os.unlink(tree.on_disk(edit.path))
            else:
                replace_file(tree.on_disk(edit.path), edit.before)
        raise


def _swap(tree: WorkingTree, edit: Edit) -> None:
    path, why = tree.on_disk(edit.path), "It changed just now; apply again"
    try:
        if edit.before is None:
            if create_file(path, edit.after):
                return
            why = "It is there, but cannot be read as a file"
        elif not os.stat(path).st_mode & 0o200 or not os.access(path, os.W_OK):
            why = "It is read-only"  # a rename would replace it all the same
        elif tree.read([edit.path]) == [edit.before]:
            return replace_file(path, edit.after)
    except OSError as error:
        why = error.strerror or str(error)
    raise AfterwordError("not_written", f"{printable(edit.path)} could not be written. {why}.")
