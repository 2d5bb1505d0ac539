import pytest

from afterword.checks.observing.error_lines import says
from afterword.checks.observing.failures import errors_of, parts_of
from afterword.core.moment import ToolCall


def masks(command, output, status=1):
    failed = None if status is None else status != 0
    call = ToolCall("Bash", "shell", command=command, output=output, failed=failed)
    return [line.masked for line in errors_of(call, parts_of(call, "/srv/shop"), "/srv/shop")]


@pytest.mark.parametrize(
    ("output", "masked"),
    [
        ("bash: line 1: rspec: command not found", "rspec: command not found"),
        ("zsh:3: command not found: rspec", "command not found: rspec"),
        ("(eval):1: === not found", "=== not found"),
        ("zsh:1: no matches found: --include=*.rb", "no matches found: …"),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'a.csv'", "a.csv: No such file"),
        ("/bin/sh: 1: rspec: not found", "rspec: not found"),
        (
            'Traceback (most recent call last):\n  File "/srv/shop/a.py", line 3, in <module>\n'
            "    raise KeyError(name)\nModuleNotFoundError: No module named 'yaml'",
            "ModuleNotFoundError: No module named 'yaml'",
        ),
        ("E   ImportError: libGL.so.1 is wanted", "ImportError: libGL.so.… is wanted"),
        ('npm error Missing script: "lint"', 'npm error Missing script: "lint"'),
        ("make: *** No rule to make target 'tests'. Stop.", None),
        ("app/cart.py:12:80: E501 Line too long (101 > 100)", "…E501…"),
        ("E501 Line too long (101 > 100)\n  --> app/cart.py:12:80\n   |", "…E501…"),
        (
            "app/cart.py:7: error: Function lacks a return type  [no-untyped-def]",
            "…[no-untyped-def]…",
        ),
        ("  12:3  error  'x' is never used  no-unused-vars", "…no-unused-vars…"),
        ("lib/a.rb:3:1: C: [Correctable] Style/StringLiterals: Prefer", "…Style/StringLiterals…"),
        (r"C:\shop\Cart.cs(10,5): error CS0103: Der Name ist nicht vorhanden", "…CS0103…"),
        ("web:lint: src/a.ts(1,2): error TS2304: Cannot find name 'x'.", "…TS2304…"),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ECONNREFUSED …"),
        ("** (Mix) The database for Shop.Repo couldn't be created: killed", None),
        ("[ERROR] Failed to execute goal on project shop: no toolchain", None),
        ("The token '&&' is not a valid statement separator in this version.", None),
        ("Datenbank ist gesperrt, bitte warten", None),
        ("致命错误：不是 git 仓库", None),
        (
            "ParserError: \nLine |\n   2 |  python - <<'PY'\n     |   ~\n"
            "     | Missing file specification after redirection operator.",
            "Missing file specification after redirection operator.",
        ),
        (
            "error: could not lock /tmp/x81/a.lock after 30s (pid 4711)",
            "error: could not lock … after … (pid …)",
        ),
        ("Error: ENOENT: no such file or directory, open '/srv/shop/.env'", ".env: No such file"),
        (
            "py: can't open file '/srv/shop/m.py': [Errno 2] No such file or directory",
            "m.py: No such file",
        ),
    ],
)
def test_the_line_that_says_why_is_found_and_masked(output, masked):
    assert masks("build all", f"> starting\n{output}\n")[:1] == [masked or output]


@pytest.mark.parametrize(
    "output",
    [
        "1 failed, 3 passed in 0.1s",
        'error: script "test" exited with code 1',
        "make: *** [Makefile:4: test] Error 1",
        "FAILURE: Build failed with an exception.\n* What went wrong:\nBUILD FAILED in 3s",
        "   Compiling quick-error v2.0.1\n    throw new TypeError('bad');\n" * 2,
    ],
)
def test_a_line_that_only_says_that_something_failed_is_no_error(output):
    assert masks("build all", output + "".join(f"\n+ step {n}" for n in range(9))) == []


@pytest.mark.parametrize("status", [0, None])
def test_a_pipe_or_an_unknown_status_does_not_hide_an_error(status):
    assert masks("rake db 2>&1 | tail", "rake: command not found", status)
    assert masks("rg x lib spec | head", "rg: spec: No such file or directory", status)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat build.log | tail", "error: linker `cc` not found"),
        ("grep -rn 'not found' . | head", "a.py:3: user not found"),
        ("Get-Content build.log | Select-Object -Last 5", "error: linker `cc` not found"),
        ("make", "error: an optional plug-in is absent"),
        ("git commit -m 'Mend a; b\n\nand c'", "error: an optional plug-in is absent"),
        ("pytest | tail", "Error: a timeout that a test logs\n=== 12 passed in 0.3s ==="),
    ],
)
def test_what_a_call_that_worked_prints_is_no_error(command, output):
    assert masks(command, output, 0) == []


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (
            ToolCall("Read", "read", path="/r/a.yml", output="File does not exist."),
            ["a.yml: No such file"],
        ),
        (
            ToolCall("mcp__db__query", output='relation "orders" does not exist'),
            ['relation "orders" does not exist'],
        ),
        (ToolCall("Edit", "edit", path="/r/a", output="String to replace not found in file."), []),
        (ToolCall("Read", "read", path="/r/a", output="File content exceeds maximum tokens"), []),
        (
            ToolCall("Skill", output="<tool_use_error>Sibling tool call errored</tool_use_error>"),
            [],
        ),
    ],
)
def test_other_tools_errors_count_and_the_hosts_own_do_not(call, expected):
    call.failed = True
    assert [line.masked for line in errors_of(call, (), "/r")] == expected


def test_a_trigger_is_literal_but_for_its_gaps():
    assert says("port … is (in use)", "Error: port 80 is (in use).")
    assert not says("port … is in use", "is in use: port 80")
    assert not says("…", "anything")
