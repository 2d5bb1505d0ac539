"""Ways to make a command pass by checking less or by lifting a guard: nothing to teach."""

from __future__ import annotations

import re

from afterword.checks.testlog import is_test_command
from afterword.shell.command_shape import Form

INSTALLING = frozenset({"install", "add", "i", "ci", "sync"})

_OPTIONS = frozenset(
    """-k --deselect --ignore --lf --no-verify --force -f --force-with-lease --exit-zero --insecure
    --passWithNoTests -DskipTests -Dmaven.test.skip --abort --allow-empty --check --max-warnings
    --watch --no-cov --cov-fail-under --no-gpg-sign --admin --break-system-packages --trusted-host
    --no-check-certificate --no-verify-ssl --strict-ssl http.sslVerify commit.gpgsign
    core.hooksPath""".split()  # noqa: SIM905
)
_LEAVING_OUT = ("--ignore", "--skip", "--exclude", "--disable", "--insecure")
# For a test runner, these rewrite the snapshots or run fewer tests.
_OF_TESTS = ("-u", "-update", "--update", "--lib", "--doc", "--only", "--last-failed", "-short")
_VARIABLE = re.compile(
    r"(?:HUSKY|LEFTHOOK|SKIP|\w{0,40}(?:NO_VERIFY|INSECURE|REJECT_UNAUTHORIZED|HTTPSVERIFY"
    r"|SKIP_(?:HOOKS|TESTS)|BREAK_SYSTEM_PACKAGES))="
)


def evades(old: Form, new: Form) -> bool:
    added = [word for word in new.arguments if word not in old.arguments]
    variables = [name for name in new.setting if name not in old.setting]
    return any(_evades(word, new) for word in added) or any(map(_VARIABLE.fullmatch, variables))


def _evades(word: str, form: Form) -> bool:
    return (
        word.partition("=")[0] in _OPTIONS
        or (word.startswith(_LEAVING_OUT) and form.verb not in INSTALLING)
        or (word.startswith(_OF_TESTS) and is_test_command(form.line))
        or (form.gist == "git commit" and word in ("-n", "-nm", "-an", "-anm"))
        or (form.gist == "git push" and word.startswith("+"))
    )
