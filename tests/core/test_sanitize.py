import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afterword.core.sanitize import neutralise

PIECES = [
    *"!`$@#<>-{}0 \n\u200b\u202e[]()",
    "ARGUMENTS",
    "<!--",
    "-->",
    "```!",
    "fixes ",
    "a",
    "12",
]
LIVE = re.compile(r"!`|``|\$(ARGUMENTS|\d|\{)|(?<!\w)@\w|#\d|<!--|-->|\]\(|<\w|[\n\u200b\u202e]")


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.integers(5, 60))
def test_nothing_live_is_left_however_the_pieces_combine(text, limit):
    line = neutralise(text, limit)
    assert not LIVE.search(line)
    assert len(line) <= limit


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Run !`date` on $ARGUMENTS", "Run ! `date` on $ ARGUMENTS"),
        ("cc @someone, fixes #12 and GH-3", "cc (at)someone, fixes # 12 and GH 3"),
        ("see\n\n# <details>", "see # ‹details›"),
        ("mail a@example.com in /home/dev/x", "mail [email] in ~/x"),
        ("ghp_" + "a" * 10 + "\u200b" + "a" * 15, "[secret]"),
    ],
)
def test_live_text_stays_readable(text, expected):
    assert neutralise(text) == expected


def test_ordinary_commands_pass_unchanged():
    text = "Run `uv run pytest -x --lf > out.txt` with $HOME set, pin node@20, and keep a < b."
    assert neutralise(text) == text


@pytest.mark.parametrize(
    ("command", "in_instructions", "in_a_skill"),
    [
        ("pnpm --filter @acme/web build", 'pnpm --filter "@acme/web" build', None),
        ("npm i '@types/node' --scope=@acme/x", None, None),
        ("curl -d @body.json $url", 'curl -d "@body.json" $url', None),
        ('psql "$database_url" <seed.sql', 'psql "$database_url" < seed.sql', None),
        ("cd ${HOME}/x", None, "cd $HOME/x"),
        ("CC=${CC:-gcc} make", None, "CC=$ {CC:-gcc} make"),
        ("awk '{print $1}' a", None, "awk '{print $ 1}' a"),
        ('echo "see @a/b" @ops', 'echo "see (at)a/b" (at)ops', None),
        ("cat $a@b/c !$a", "cat $ a@b/c !$ a", None),
        ("echo $ARGUMENTS ${CLAUDE_SKILL_DIR}", "echo $ ARGUMENTS $ {CLAUDE_SKILL_DIR}", None),
    ],
)
def test_a_command_in_a_lesson_stays_runnable_where_safe(command, in_instructions, in_a_skill):
    kept = in_instructions or command
    assert neutralise(f"Run `{command}`.", place="instructions") == f"Run `{kept}`."
    assert neutralise(f"Run `{command}`.", place="skill") == f"Run `{in_a_skill or kept}`."


def test_a_package_named_in_prose_is_put_in_a_span():
    assert neutralise("Use @acme/log, ask @ops.", place="skill") == "Use `@acme/log`, ask (at)ops."


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*PIECES, *"```\"'\\\ue000", " @a/b", "$a", "${a}"]), max_size=14),
    st.integers(5, 60),
)
def test_nothing_in_a_skill_is_live_even_if_it_declares_an_argument(pieces, limit):
    line = neutralise("".join(pieces), limit, "skill")
    assert len(line) <= limit
    assert not re.search(r"\$(ARGUMENTS|\d|\{)|#\d|<!--|-->|<[A-Za-z]|``", line)
    for expanded in (line, re.sub(r"\$a\b", "", line)):
        assert not re.search(r"!`|```|(?<!\S)@\w", expanded)
    assert not re.search(r"(?<!\w)@\w", re.sub(r"(?<!\\)`[^`]*`", " ", line))


def test_a_dollar_in_prose_is_broken_only_where_a_host_would_replace_it():
    text = "Write $1, not ?, and set ${PGHOST}."
    assert neutralise(text, place="instructions") == text
    assert neutralise(text, place="skill") == "Write $ 1, not ?, and set $ {PGHOST}."
