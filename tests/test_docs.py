"""What the manual names exists, and its Python runs. test_docs_shell.py runs its commands."""

import re
import subprocess
import sys

import pytest

from afterword.core.options import all_options
from afterword.core.paths import find_places
from afterword.core.settings import Settings
from afterword.core.settings_faults import faults
from scripts import reference
from tests.support.pages import FENCE, PAGES, fences, name, prose, shell_lines, spans
from tests.support.tools import ROOT

COMMANDS = {
    tuple(context.command_path.split()[1:]): {
        flag for p in context.command.params for flag in (*p.opts, *p.secondary_opts)
    }
    for context in reference.contexts(reference.top())
}
GROUPS = {path[0] for path in COMMANDS if len(path) == 2}
FLAGS = set().union(*COMMANDS.values(), ("--help", "--version"))
FLAGS_OF_OTHERS = {"--event", "--no-verify", "--ignore-"}
NOT_SETTINGS = {"store.db", "skills.lock", "model.onnx"}  # files


def pages_with(language):
    return [page for page in PAGES if fences(page, language, run_only=True)]


def flags(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.slow
@pytest.mark.parametrize("page", pages_with("python"), ids=name)
def test_the_python_examples_run(page, repo):
    """A page's examples are one program, since a later one may build on an earlier."""
    script = repo.write("example.py", "\n\n".join(fences(page, "python", run_only=True)))
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_each_command_that_is_shown_exists_with_its_flags():
    wrong = []
    for page in PAGES:
        for line in [*shell_lines(page), *spans(page)]:
            words = re.sub(r"^.*\| (?=afterword)| #.*", "", line).split() or [""]
            is_whole = words[0] == "afterword"
            words = words[is_whole:]  # prose leaves the program's name out
            if not words or words[0][0:1] in ("-", "") or len(words) + is_whole < 2:
                continue
            path = tuple(words[: 2 if words[0] in GROUPS else 1])
            if path in COMMANDS:
                if not flags(" ".join(words)) <= COMMANDS[path] | {"--help"}:
                    wrong.append((name(page), line))
            elif (is_whole or path[0] in GROUPS) and path not in [(group,) for group in GROUPS]:
                wrong.append((name(page), line))
    assert wrong == []


def test_each_flag_setting_and_variable_that_is_named_exists():
    keys = {option.key for option in all_options()}
    tables = "|".join({key.partition(".")[0] for key in keys if "." in key})
    code = "".join(
        path.read_text(encoding="utf-8")
        for folder in ("src", "tests/support", "benchmarks")
        for path in (ROOT / folder).rglob("*.py")
    )
    wrong = []
    for page in PAGES:
        named = set(re.findall(r"\bAFTERWORD_[A-Z_]+", prose(page))) - {"AFTERWORD_SOURCE"}
        missing = {variable for variable in named if variable not in code}
        for span in spans(page):
            if span.startswith("--") and page.name != "benchmarks.md":  # it has scripts' flags
                missing |= flags(span) - FLAGS - FLAGS_OF_OTHERS
            if found := re.fullmatch(rf"((?:{tables})\.(?!md|py|json)[a-z_]+)( = .*)?", span):
                missing |= {found[1]} - keys - NOT_SETTINGS
        wrong += [(name(page), word) for word in sorted(missing)]
    assert wrong == []


@pytest.mark.parametrize("page", pages_with("toml"), ids=name)
def test_the_settings_examples_are_read_without_a_fault(page, repo, cli):
    for example in fences(page, "toml"):
        if "[[lesson]]" in example:
            repo.write("signals/lessons.toml", example)
            listed = cli("lessons", "list", "--json").json["data"]
            assert [lesson["state"] for lesson in listed] == ["approved"]
        elif example.startswith("format ="):
            repo.write("signals/dismissed.toml", example)
            reply = cli("patterns", "list", "--json").json
            assert (reply["ok"], reply["issues"]) == (True, [])
        else:
            repo.write("afterword.toml", example)
            assert faults(Settings(find_places())) == []


def test_each_example_says_its_language_so_that_none_is_passed_over():
    known = {"python", "sh", "toml", "json", "yaml", "markdown", "console", "text"}
    kinds = [(name(p), kind) for p in PAGES for _, kind, _ in FENCE.findall(p.read_text("utf-8"))]
    assert [each for each in kinds if each[1] not in known] == []


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_between_pages_lead_somewhere(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_generated_pages_are_current():
    for page, text in reference.pages().items():
        current = (ROOT / "docs" / page).read_text(encoding="utf-8")
        assert current == text, "run: python scripts/reference.py"
