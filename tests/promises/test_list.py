import re

import pytest

from scripts import reference
from scripts.promises import declared, listing, python_names, tour
from tests.support.tools import ROOT

PROMISED = listing.read()
ADD = "offer it on purpose, with: python -m scripts.promises"


def only(sections):
    return {name: PROMISED[name] for name in sections}


def test_what_the_code_declares_is_what_was_promised():
    offered = declared.everything()
    assert listing.broken(only(offered), offered) == []
    assert offered == only(offered), ADD


@pytest.mark.slow
def test_every_reply_has_the_fields_that_were_promised():
    offered = tour.replies()
    assert listing.broken(only(offered), offered) == []
    assert sorted([*offered, *declared.everything()]) == sorted(PROMISED)


def test_the_tour_has_met_every_command_that_replies():
    commands = {
        c.command_path.removeprefix("afterword ") for c in reference.contexts(reference.top())
    }
    assert commands - set(PROMISED["JSON of commands"]) == {"mcp"}


def test_the_list_is_as_the_script_wrote_it():
    assert listing.render(PROMISED) == listing.FILE.read_text(encoding="utf-8")


def test_the_manual_and_the_examples_import_only_public_names():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.py")]
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    imports = re.findall(r"from (afterword[\w.]*) import ([\w, ]+)", text)
    used = {f"{module}.{name.strip()}" for module, names in imports for name in names.split(",")}
    assert "afterword.measure.Scenario" in used
    assert used - set(PROMISED["Python names"]) == set()
    assert set(re.findall(r"import (afterword[\w.]*)", text)) <= set(python_names.MODULES)


def test_taking_a_name_a_member_or_a_flag_from_the_product_is_seen(monkeypatch):
    import afterword
    from afterword.cli import trust

    monkeypatch.setattr(afterword, "__all__", sorted(set(afterword.__all__) - {"emit"}))
    monkeypatch.delattr(afterword.Supervised, "unwrap")
    others = [option for option in trust.command.params if "--window" not in option.opts]
    monkeypatch.setattr(trust.command, "params", others)
    offered = declared.everything()
    assert listing.broken(only(offered), offered) == [
        "Python names: afterword.Supervised.unwrap: is gone",
        "Python names: afterword.emit: is gone",
        "commands: afterword trust: --window=VALUE is gone",
    ]


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("f(a, b=1)", "f(a, b=1, c=2, *, d=3)", None),
        ("f(a, *, b=1)", "f(a, b=1)", None),
        ("f(a)", "f(a=1)", None),
        ("f(a, /)", "f(b, /)", None),
        ("f(a, b=1)", "f(a)", "b is no longer argument 2"),
        ("f(a, b=1)", "f(a, *, b=1)", "b is no longer argument 2"),
        ("f(a, b)", "f(b, a)", "a is no longer argument 1"),
        ("f(a)", "f(a, /)", "a is gone"),
        ("f(*, a=1)", "f(*, b=1)", "a is gone"),
        ("f(**options)", "f()", "**keywords is gone"),
        ("f(a)", "f(a, *, b)", "b is now required"),
        ("f(a=1)", "f(a)", "a is now required"),
        ("f(a=1)", "f(a=2)", "the default of a has changed"),
        ("f(a)", "g(a)", "is gone"),
        ("f(a)", "f", "(a) is gone"),
        ("f: <1>! --a", "f: <1>... --a --b=VALUE", None),
        ("f: <1>!", "f: <1>...!", None),
        ("f: <1>...", "f: <1>", "<1>... is gone"),
        ("f: --a", "f: --a=VALUE", "--a is gone"),
        ("f: --a=x --a=y", "f: --a=x", "--a=y is gone"),
        ("f: --a=VALUE", "f: --a=VALUE!", "--a is now required"),
        ("f: a=x!", "f: a=x! a=y!", None),
        ("f: --a", "f: --a <1>!", "<1> is now required"),
        ("f: runs", "f: runs:number more:text", None),
        ("f: runs?:number more?", "f: runs:number more:text", None),
        ("f: runs:number", "f: runs?:number", "runs:number is gone"),
        ("f: runs:number", "f: runs:text", "runs:number is gone"),
        ("f: runs:number", "f: count:number", "runs:number is gone"),
    ],
)
def test_a_change_is_refused_only_if_it_could_break_a_caller(old, new, fault):
    found = listing.broken(listing.parse(f"[s]\n{old}\n"), listing.parse(f"[s]\n{new}\n"))
    assert found[:1] == ([f"s: f: {fault}"] if fault else [])
