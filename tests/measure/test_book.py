import json
from pathlib import Path

import pytest

from afterword.core.errors import AfterwordError
from afterword.environments.payments.generator import demo_book
from afterword.measure import Book, Scenario

WANTED = Book(
    [
        Scenario("007", "Größe, in cm?", 22, cluster="a"),
        Scenario("2", {"a": 1}, True, cluster="a"),
        Scenario("3", "No idea", label="impossible", cluster="1"),
    ]
)
JSON_LINES = """\
{"id": "007", "input": "Größe, in cm?", "expected": 22, "cluster": "a"}
{"id": 2, "input": {"a": 1}, "ground_state": {"value": true}, "cluster": "a"}

{"id": 3, "input": "No idea", "label": "impossible", "cluster": 1}
"""
YAML = """\
scenarios:
  - {id: "007", input: "Größe, in cm?", expected: 22, cluster: a}
  - {id: 2, input: {a: 1}, expected: true, cluster: a}
  - {id: 3, input: No idea, label: impossible, cluster: 1}
"""
CSV = """\
id,input,expected,label,cluster
007,"Größe, in cm?",22,,a
2,"{""a"": 1}",true,,a
3,No idea,,impossible,1
"""
SPREADSHEET = """\
Our cases;;;;
ID;Question;Answer;Label;Cluster
007;Größe, in cm?;22;;a
2;"{""a"": 1}";TRUE;;a
;;;;
3; No idea ;;impossible;1
""".replace("\n", "\r\n")
ROWS = [json.loads(line) for line in JSON_LINES.split("\n") if line]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("b.jsonl", JSON_LINES.encode()),
        ("b.jsonl", JSON_LINES.encode("utf-16")),
        ("b.json", json.dumps(ROWS, indent=2).encode("utf-8-sig")),
        ("b.json", json.dumps({"name": "b", "scenarios": ROWS}, indent=2).encode()),
        ("b.yaml", YAML.encode()),
        ("b.csv", CSV.encode()),
        ("b.csv", SPREADSHEET.encode("cp1252")),
    ],
)
def test_every_format_gives_the_same_book(name, data):
    Path(name).write_bytes(data)
    assert Book.read(name).scenarios == WANTED.scenarios
    assert Book.read(name).hash == WANTED.hash


def test_yaml_keeps_names_keys_dates_and_leading_zeros_as_written():
    Path("b.yaml").write_text(
        "scenarios:\n"
        "- &first {id: 1.10, cluster: 2.0, input: {id: 5, 404: 2026-03-01 10:00:00}, answer: 007}\n"
        "- {<<: *first, id: 1.1, check: true, answer: [0.5, 0, 02134]}\n"
    )
    given = {"id": 5, "404": "2026-03-01 10:00:00"}
    assert Book.read("b.yaml").scenarios == (
        Scenario("1.10", given, "007", cluster="2.0"),
        Scenario("1.1", given, [0.5, 0, "02134"], cluster="2.0", state={"check": "true"}),
    )


def test_other_columns_are_the_input_or_else_notes():
    Path("b.csv").write_text("a,b,expected\n1,007,1.50\n")
    assert Book.read("b.csv").scenarios == (Scenario(1, {"a": 1, "b": "007"}, 1.5),)
    noted = Book([{"prompt": "Fix it", "check": "true", "owner": "ops"}]).scenarios[0]
    assert (noted.input, noted.state, noted.construction) == (
        "Fix it",
        {"check": "true"},
        {"owner": "ops"},
    )


def test_a_saved_book_reads_back_with_its_distribution():
    demo_book().save("b.jsonl")
    assert Book.read("b.jsonl") == demo_book()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("b.jsonl", '{"id": 1}\n{"id": 2,\n{"id": 3}\n', "line 2: cut off"),
        ("b.jsonl", '{"id": 1, "input": NaN}\n', "line 1: The input of 1 holds nan"),
        ("b.jsonl", '{"id": 1, "ground_state": 4}\n', "`ground_state` is an object"),
        ("b.jsonl", '{"id": 1, "hazards": [{"kind": "x", "tool": "t"}]}\n', "fault or instruction"),
        ("b.jsonl", '{"format": 2, "book": {}}\n', "Upgrade"),
        ("b.yaml", "- id: 1\n- just words\n", "scenario 2"),
        ("b.yaml", "a: [", "not valid YAML"),
        ("b.yaml", "scenarios: []\nmax_cluster_sise: 3\n", "max_cluster_size"),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(name, text, cause):
    Path(name).write_text(text)
    with pytest.raises(AfterwordError, match=cause):
        Book.read(name)


def test_variants_change_only_presentation():
    book = Book([Scenario("s", {"text": "two words", "key": "id-1"}, 1)]).with_variants()
    _, spaced, reordered = book
    assert spaced.input == {"text": "two words \n\n", "key": "id-1"}
    assert list(reordered.input) == ["key", "text"]
    assert {(s.variant_of, s.expected, s.unit) for s in (spaced, reordered)} == {
        ("s", 1, "scenario s")
    }
