import json
from pathlib import Path

import jsonschema
import pytest

import afterword
from afterword.core.paths import Places
from afterword.setup.contract import contract_files
from afterword.signals.protocol import TYPES
from afterword.signals.schema import schema
from afterword.signals.writer import compose, save
from tests.support.signals import execution, outcome


@pytest.mark.parametrize("kind", TYPES)
def test_each_example_fits_the_schema_and_fails_it_without_its_last_required_field(kind):
    example = json.loads(contract_files()[f"signals/examples/{kind}.json"])
    jsonschema.validate(example, schema())
    (rules,) = (
        r["then"]
        for r in schema()["allOf"]
        if jsonschema.Draft202012Validator(r["if"]).is_valid(example)
    )
    del example[rules["required"][-1]]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(example, schema())
    with pytest.raises(afterword.AfterwordError, match=rules["required"][-1]):
        compose(example)


def test_a_hand_off_is_written_as_the_newer_version():
    signal = compose(
        {"confidence": 3, "accuracy": 3, "completeness": 3, "continuation_readiness": 2}
    )
    assert signal.get("schema_version") == "0.1.1"
    jsonschema.validate(signal.document, schema())


def test_an_outcome_must_name_its_run():
    with pytest.raises(afterword.AfterwordError, match="run_id"):
        compose({"quality_rating": 3})


def test_signals_of_one_run_never_overwrite_each_other(tmp_path):
    run = "../../a:b"
    documents = [execution(run), outcome(run, 3), outcome(run, 1)]
    paths = [Path(save(Places(str(tmp_path)), compose(d))) for d in documents + documents]
    assert sorted(set(paths)) == sorted((tmp_path / ".signals").iterdir())
    assert len(set(paths)) == 3
    assert not any(":" in path.name for path in paths)


def test_an_edited_file_is_not_overwritten(tmp_path):
    signal = compose(execution("a"))
    first = Path(save(Places(str(tmp_path)), signal))
    first.write_text("mine")
    assert json.loads(Path(save(Places(str(tmp_path)), signal)).read_text()) == signal.document
    assert first.read_text() == "mine"


def test_the_python_call_redacts_before_it_writes(repo):
    emitted = afterword.emit(
        confidence=3, accuracy=4, completeness=5, tsg_gap="See /home/someone/notes.txt first."
    )
    saved = json.loads(Path(emitted.path).read_text())
    assert saved == emitted.document
    assert saved["patterns"] == {"tsg_gap": "See ~/notes.txt first."}
    assert emitted.redacted == ("home",)


def test_the_python_call_takes_the_flags_names(repo):
    scores = {"confidence": 3, "accuracy": 4, "completeness": 5}
    document = afterword.emit(**scores, skill="release", agent="coder").document
    assert (document["skill_used"], document["agent_name"]) == ("release", "coder")
    outcome = afterword.emit(run_id="a", agent="reviewer", quality=4, effort="minimal").document
    assert (outcome["signal_type"], outcome["quality_rating"]) == ("outcome", 4)
