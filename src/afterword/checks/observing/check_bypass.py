"""Ways to make a command pass by checking less or by lifting a guard: nothing to teach."""

from __future__ import annotations

import re

from afterword.checks.testlog import is_test_command
from afterword.shell.command_shape import Part

_OPTIONS = frozenset(
    """-k --deselect --ignore --lf --no-verify --force -f --force-with-lease --exit-zero --insecure
    --passWithNoTests -DskipTests -Dmaven.test.skip --abort --allow-empty --check --max-warnings
    --watch --no-cov --cov-fail-under --no-gpg-sign --admin --break-system-packages --trusted-host
    --no-check-certificate --no-verify-ssl --strict-ssl http.sslVerify commit.gpgsign sudo --hard
    core.hooksPath""".split()  # noqa: SIM905
)
_LEAVING_OUT = ("--ignore", "--skip", "--exclude", "--disable", "--insecure")
# For a test runner, these rewrite the snapshots or run fewer tests.
_OF_TESTS = ("-u", "-update", "--update", "--lib", "--doc", "--only", "--last-failed", "-short")
_VARIABLE = re.compile(
    r"(?:HUSKY|LEFTHOOK|SKIP|\w{0,40}(?:NO_VERIFY|INSECURE|REJECT_UNAUTHORIZED|HTTPSVERIFY"
    r"|SKIP_(?:HOOKS|TESTS)|BREAK_SYSTEM_PACKAGES))="
)


def evades(failed: Part, worked: Part) -> bool:
    had = {*failed.setup, *failed.words}
    added = [word for word in (*worked.setup, *worked.words) if word not in had]
    return any(_evades(word, worked) for word in added)


def _evades(word: str, part: Part) -> bool:
    is_installing = not {"install", "add", "i", "ci", "sync"}.isdisjoint(part.job)
    return (
        word.partition("=")[0] in _OPTIONS
        or bool(_VARIABLE.match(word))
        or (word.startswith(_LEAVING_OUT) and not is_installing)
        or (word.startswith(_OF_TESTS) and is_test_command(part.line))
        or (part.job[:2] == ("git", "commit") and word in ("-n", "-nm", "-an", "-anm"))
        or (part.job[:2] == ("git", "push") and word.startswith(("+", "--force")))
    )
