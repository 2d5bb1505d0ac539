import functools
import runpy
from pathlib import Path

import pytest

from afterword.core.errors import AfterwordError
from afterword.measure import Command, Function, Model


def add(context):
    return 1


def from_file(name="agent.py"):
    return Function(runpy.run_path(name)["agent"])


@pytest.mark.parametrize(
    ("module", "start"),
    [("afterword.examples", "5a6f749d8d98"), ("signal-sdk/examples", "d9a5f4b4b5f6")],
)
def test_a_declared_revision_gives_the_published_id(module, start, monkeypatch):
    monkeypatch.setattr(add, "__module__", module)
    assert Function(add, revision="1").id.startswith(start)


def test_an_undeclared_edit_of_the_source_is_a_new_function():
    Path("agent.py").write_text("def agent(context):\n    return 1\n")
    before = from_file().id
    assert from_file().id == before
    Path("agent.py").write_text("def agent(context):\n    return 22\n")
    assert from_file().id != before


def test_an_edit_of_a_module_that_it_imports_late_is_a_new_function():
    Path("agent.py").write_text("def agent(context):\n    import first\n")
    Path("first.py").write_text("from second import WORD\n")
    Path("second.py").write_text("WORD = 'a'\n")
    before = from_file().id
    Path("second.py").write_text("WORD = 'b'\n")
    assert from_file().id != before


def test_a_prompt_read_into_a_global_is_part_of_the_function():
    Path("agent.py").write_text(
        "import pathlib\nPROMPT = pathlib.Path('p.txt').read_text()\nagent = lambda c: PROMPT\n"
    )
    Path("p.txt").write_text("Be brief.")
    before = from_file().id
    Path("p.txt").write_text("Be bold.")
    assert from_file().id != before


def test_the_id_is_the_same_in_another_folder_and_with_windows_line_ends():
    Path("other").mkdir()
    Path("agent.py").write_bytes(b"def agent(context):\n    return 1\n")
    Path("other/agent.py").write_bytes(b"def agent(context):\r\n    return 1\r\n")
    assert from_file().id == from_file("other/agent.py").id


@pytest.mark.parametrize(
    "identity", [{"prompts": [Path("skill/a.md")]}, {"prompts": "skill/a.md"}, {"files": ["skill"]}]
)
def test_listed_files_are_hashed_by_content(identity):
    Path("skill").mkdir()
    Path("skill/a.md").write_text("one")
    function = Function(add, **identity)
    before = function.id
    Path("skill/a.md").write_text("two")
    assert function.id != before


def test_each_part_changes_the_id_and_the_name_does_not():
    parts = [
        {},
        {"models": [Model("p", "m", "1")]},
        {"prompts": ["Hi"]},
        {"configuration": {"t": 0}},
    ]
    assert len({Function(add, **part).id for part in parts}) == 4
    assert Function(add, name="other").id == Function(add).id
    assert Function(add, configuration={"t": 0.0}).id == Function(add, configuration={"t": 0}).id


def test_closures_partials_and_instances_differ_by_what_they_hold():
    def make(settings):
        return lambda context: settings["bias"]

    class Agent:
        def __init__(self, bias):
            self.bias = bias

        def __call__(self, context):
            return self.bias

    def via(command):
        return lambda context: command(context)

    makers = [
        lambda n: make({"bias": n}),
        lambda n: functools.partial(max, n),
        Agent,
        lambda n: make({"bias": Path(str(n))}),
        lambda n: Command("run", env={"MODEL": str(n)}),
        lambda n: via(Command(f"echo {n}")),
    ]
    for maker in makers:
        assert Function(maker(1)).id == Function(maker(1)).id != Function(maker(2)).id


def test_a_counter_that_the_function_keeps_is_not_identity():
    calls, tally = [], {"n": 0}

    def agent(context):
        calls.append(1)
        tally["n"] += 1

    before = Function(agent).id
    agent(None)
    assert Function(agent).id == before


def test_code_with_no_file_is_hashed_by_its_bytecode():
    one, same, other = (Function(eval(f"lambda c: {n}", {})).id for n in (1, 1, 2))
    assert one == same != other


@pytest.mark.parametrize("version", ["latest", "Default", "auto", "current", "sonnet-latest", ""])
def test_a_moving_model_version_is_refused(version):
    with pytest.raises(AfterwordError) as refusal:
        Model("provider", "model", version)
    assert refusal.value.code == "unpinned_model"


def test_a_commands_script_is_hashed_and_its_keys_are_not():
    Path("agent.sh").write_text("echo 1")
    before = Command("sh agent.sh >> log.txt", env={"KEY": "a"})
    first = before.id
    Path("log.txt").write_text("output")
    assert Command("sh agent.sh >> log.txt", env={"KEY": "b"}).id == first
    Path("agent.sh").write_text("echo 2")
    assert before.id != first
