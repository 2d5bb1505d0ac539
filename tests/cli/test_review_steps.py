"""Stepping through lessons, with the real command on a pseudo-terminal."""

import os
import select
import subprocess
import sys

import pytest

from tests.support.lessons import GAP, report, state

pytestmark = pytest.mark.slow

pty = pytest.importorskip("pty")
PROMPT = "[q]uit? "
OTHERS = ("Staging rejects unsigned container images.", "Invoice totals round half to even.")


def converse(*args, answers, editor="false"):
    """Type each answer at its prompt; one may be a function that gives it. Returns the screen."""
    near, far = pty.openpty()
    env = {**os.environ, "NO_COLOR": "1", "VISUAL": editor, "EDITOR": "false"}
    command = [sys.executable, "-m", "afterword", *args]
    screen, given = b"", 0
    with subprocess.Popen(command, stdin=far, stdout=far, stderr=far, env=env) as process:
        os.close(far)
        try:
            while select.select([near], [], [], 180)[0] and (data := _read(near)):
                screen += data
                if screen.count(PROMPT.encode()) > given:
                    answer = answers[given]
                    os.write(near, (answer() if callable(answer) else answer).encode())
                    given += 1
            assert process.wait(30) == 0, screen.decode()
        finally:
            process.kill()
            os.close(near)
    assert given == len(answers), screen.decode()
    return screen.decode()


def _read(descriptor):
    try:
        return os.read(descriptor, 65_536)
    except OSError:  # how Linux says that the other side has closed
        return b""


def test_review_steps_through_accept_dismiss_and_later(repo, cli):
    gaps = {report(cli, gap, "None.", name=gap[:3]): gap for gap in (GAP, *OTHERS)}
    order = [pattern["id"] for pattern in cli("patterns", "list", "--json").data]
    screen = converse("review", answers=["what\n", "a\n", "d\n", "\n"])
    assert screen.index("Needs attention") < screen.index("Lesson 1 of 3")
    assert [state(cli, name) for name in order] == ["in-progress", "wont-fix", "detected"]
    text = (repo.path / "AGENTS.md").read_text()
    assert [gaps[name] in text for name in order] == [True, False, False]
    assert "Wrote 1 lesson to AGENTS.md" in screen
    assert "patterns apply" in screen


def test_review_does_not_hint_at_applying_a_lesson_that_was_dismissed(repo, cli):
    report(cli)
    assert "patterns apply" not in converse("review", answers=["d\n"])


def test_an_edited_lesson_is_shown_again_and_keeps_what_was_saved_meanwhile(repo, cli):
    report(cli)

    def accept():
        assert not (repo.path / "AGENTS.md").exists()
        repo.write("AGENTS.md", "Saved meanwhile.\n")
        return "accept\n"

    editor = "sed -i.bak 's/^Watch out.*/Reindex after adding a route./'"
    screen = converse("patterns", "apply", answers=["e\n", accept], editor=editor)
    assert "+ - Reindex after adding a route." in screen
    text = (repo.path / "AGENTS.md").read_text()
    assert text.startswith("Saved meanwhile.\n") and "- Reindex after adding a route. <!--" in text


def test_a_failed_editor_and_the_end_of_input_write_nothing(repo, cli):
    report(cli)
    screen = converse("patterns", "apply", answers=["e\n", "\x04"])
    assert "The editor `false` ended with status 1" in screen
    assert not (repo.path / "AGENTS.md").exists()


def test_review_asks_nothing_where_it_is_told_not_to(repo, cli):
    report(cli)
    assert "patterns apply" in converse("review", "--no-ask", answers=[])
