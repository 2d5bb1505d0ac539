import fnmatch
import json
import ntpath
import random
import shlex
import subprocess
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from afterword.core.moment import ToolCall
from afterword.core.wildcards import matches
from afterword.shell.call_effects import read_call
from afterword.shell.parse import UNKNOWN, read_shell

TEXT = st.text("ab /=-#$`'\"\\;&|<>(){}*?[]~\n\té", max_size=8)


def touches(command, cwd="/r"):
    found = read_call(ToolCall("Bash", "shell", command=command), str(cwd)).touches
    return " ".join(f"{t.mode}:{t.path.removeprefix(f'{cwd}/')}" for t in found)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sed -n 1,5p a; sed -Ei -e s/x/y/ b c", "read:a edit:b edit:c"),
        ("sed -i '' s/x/y/ a; sed --in-place=.bak -f script b", "edit:a edit:b"),
        ("perl -0pi.bak -e 's/a/b/' a; perl script.pl b", "edit:a"),
        ("awk -F, '{print $1 > \"x\"}' a; gawk -i inplace 1 b", "read:a edit:b"),
        ("grep -n -A 3 pattern a; head -n 5 b; rg x -g '*.py'", "read:a read:b read:/r"),
        ("make >out 2>&1; make 2>>err &>all </dev/null", "write:out edit:err write:all"),
        ("sort<a|tee b>/dev/null", "read:a write:b"),
        ("mv a b; rm -rf -- -c", "delete:a write:b delete:-c"),
        ("cd s && cat a; (cd t; cat b); cat c", "read:s/a read:s/t/b read:s/c"),
        ("cd s | true; cat a", "read:a"),
        ("cd $X; cat a /b; cd /r; cat c", "read:/b read:c"),
        ("F='a b'; cat \"$F\" $F ${G}x {a,b}", "read:a b"),
        ("F=a; for F in x y; do cat $F; done", ""),
        ("X=1 sudo -u me env Y=2 timeout 5 /bin/cat a", "read:a"),
        ("if [[ a > b ]] && (( 1 > 2 )); then cat c; fi", "read:c"),
        ("echo $(cat a) `cat b` <(cat c)", "read:a read:b read:c"),
        ("bash -lc 'cd s; cat a' > b", "read:s/a write:b"),
        ("cat <<-A <<'B' >c\n\trm x\n\tA\nrm y\nB\ncat d", "write:c read:d"),
        ("git commit -m \"$(cat <<'EOF'\nit's (a > b\nEOF\n)\"; cat c", "read:c"),
        ("cat a#b \\\n c # d", "read:a#b read:c"),
        ("f() { rm a; }; function g { rm b; }; cat c", "read:c"),
        ("cat a; echo 'unclosed > b", "read:a"),
    ],
)
def test_it_tells_sources_from_targets(command, expected):
    assert touches(command) == expected


def test_wildcards_match_as_in_the_shell_unless_quoted(tmp_path):
    for name in ("a.py", ".b.py", "[id].js", "i.js", "s/c.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = touches("cat *.py */*.py '[id].js'; cat [id].js '[id]'.*; cp a.py s", tmp_path)
    assert found.split() == [
        *("read:a.py", "read:s/c.py", "read:[id].js", "read:i.js", "read:[id].js"),
        *("read:a.py", "write:s/a.py"),
    ]


@pytest.mark.parametrize(
    ("command", "opaque"),
    [("git diff | head; ls > a", False), ("make", True), ("git pull", True), ("ls > $X", True)],
)
def test_it_knows_when_it_cannot_name_every_write(command, opaque):
    assert read_call(ToolCall("Bash", "shell", command=command), "/r").opaque == opaque


def double_quoted(text):
    return '"' + "".join("\\" + c if c in '$`"\\' else c for c in text) + '"'


def escaped(text):
    return "".join("\\" + c for c in text) or "''"


PIECE = st.one_of(*(TEXT.map(quote) for quote in (shlex.quote, double_quoted, escaped)))
WORD = st.lists(PIECE, min_size=1, max_size=3).map("".join).map("x{}".format)
JOINT = st.sampled_from([";", " && ", "\n", " # show no\n", " <<'E'\nshow no\nE\n", " 2>&1;"])


@given(st.lists(st.tuples(st.lists(WORD, max_size=3), JOINT), min_size=1, max_size=4))
def test_it_splits_words_and_commands_as_bash_does(commands):
    script = "".join(" ".join(["show", *words]) + joint for words, joint in commands) + "show"
    show = r"""show() { for w; do printf '%s\0' "$w"; done; printf '\1'; }; """
    printed = subprocess.run(["bash", "-c", show + script], capture_output=True).stdout.decode()
    expected = [line.split("\0")[:-1] for line in printed.split("\1")[:-1]]
    assert [command.words[1:] for command in read_shell(script, "/")] == expected, json.dumps(
        script
    )


FILES = ["a", "d/a", "'b c'", "new", "./d/../a", '"$PWD"/a', "$F", "*.py", "{a,new}"]
FORMS = [
    *("echo x > {}", "echo x >> {}", "echo x 2> {}", "echo x >| {}", "echo x &> {}", "cat {} > {}"),
    *("sed -i s/o/0/ {}", "sed -i.bak -e s/o/0/ {}", "sed -n 1p {}", "sed -n 'w out' {}"),
    *("echo x | tee {} {}", "cp {} {}", "mv {} {}", "rm {}", "F={}", "cd d", "cd ..", "cd gone"),
    *("(cd d; echo x > {})", "sh -c 'echo x > new'", "find . -name a -fprint {}", "grep o {}"),
    *("git diff --no-index --output={} a d/a", "{{ echo x; }} > {}", "for F in a; do :; done > {}"),
]


def scripts(seed, many):
    chance = random.Random(seed)
    for _ in range(many):
        forms = chance.choices(FORMS, k=chance.randint(1, 3))
        steps = [form.format(*chance.choices(FILES, k=2)) for form in forms]
        yield "".join(step + chance.choice(["; ", " && ", "\n"]) for step in steps) + ":"


def unnamed_changes(script, top):
    """None if the reader says that it cannot name every write."""
    cwd = top / "1/2/3"  # so that `cd ..` stays inside
    (cwd / "d").mkdir(parents=True)
    for name in ("a", "d/a", "b c", "m.py", "d/n.py"):
        (cwd / name).write_text(f"old {name}\n")

    def contents():
        return {(str(path), path.read_bytes()) for path in top.rglob("*") if path.is_file()}

    before, effects = contents(), read_call(ToolCall("Bash", "shell", command=script), str(cwd))
    if effects.opaque:
        return None
    subprocess.run(["bash", "-c", script], cwd=cwd, input=b"", capture_output=True)
    named = {touch.path for touch in effects.touches if touch.writes}
    return {path for path, _ in before ^ contents()} - named


@pytest.mark.slow
def test_what_bash_changes_was_named_or_said_to_be_unknown(tmp_path):
    cases = ["cd gone; echo x > a", "grep z a && cd d; echo x > a", "F=*.py; echo x > $F"]
    cases += scripts(0, 300)
    missed = {script: unnamed_changes(script, tmp_path / str(n)) for n, script in enumerate(cases)}
    assert [script for script, paths in missed.items() if paths] == []
    assert list(missed.values()).count(set()) > 50


@given(st.lists(st.one_of(TEXT, st.sampled_from(["cd ", "sed -i ", "git ", "cp ", "sh -c "]))))
def test_no_text_makes_it_fail(pieces):
    effects = read_call(ToolCall("Bash", "shell", command="".join(pieces)), "/nowhere")
    assert all(t.path.startswith("/") and UNKNOWN not in t.path for t in effects.touches)


@pytest.mark.parametrize("piece", ["$(", "( ", "a;", "A=$A$A;", "<<E ", "'", "cd a;", "env "])
def test_huge_input_is_bounded(piece):
    assert len(read_shell("A=a;" + piece * 20_000, "/")) <= 1_001


@given(st.text("ab*?[]!", max_size=6), st.text("ab[]!", max_size=5))
def test_wildcards_agree_with_fnmatch(pattern, name):
    assert matches(pattern, name) == fnmatch.fnmatchcase(name, pattern)


def test_a_patch_names_its_files_and_not_its_content():
    patch = (
        "*** Begin Patch\r\n*** Add File: a b\r\n+*** Delete File: no\r\n*** Update File: /c\r\n"
        "*** Move to: d\r\n@@\r\n same\r\n-old\r\n+new\r\n*** Delete File: e\r\n*** End Patch"
    )
    found = read_call(ToolCall("apply_patch", "patch", command=patch), "/r").touches
    assert [(t.mode, t.path) for t in found] == [
        *(("write", "/r/a b"), ("edit", "/c"), ("write", "/r/d"), ("delete", "/r/e"))
    ]
    assert (found[1].old, found[1].new) == ("same\nold\n", "same\nnew\n")


def test_git_bashs_drives_and_devices_are_read_on_windows(monkeypatch):
    monkeypatch.setattr("afterword.shell.parse.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("afterword.shell.parse.os", SimpleNamespace(path=ntpath))
    line = "cd /d/work && echo a > notes.txt 2>/dev/null; rm /c/x/y C:/z"
    assert touches(line, "C:\\r") == "write:D:\\work\\notes.txt delete:C:\\x\\y delete:C:\\z"
