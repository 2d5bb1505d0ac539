import pytest

from afterword.store.migrations.observed_sentences import as_fields


@pytest.mark.parametrize(
    ("field", "sentence", "fields"),
    [
        (
            "fixed_command",
            "`make` failed (no db (yet)). What worked: `a` and `b` first, then the same command.",
            {
                "field": "error",
                "messages": ["no db (yet)"],
                "worked": "make",
                "between": ["a", "b"],
            },
        ),
        ("fixed_command", "`a` failed. What worked: `b a`.", {"failed": "a", "worked": "b a"}),
        (
            "refused_call",
            "The person refused a change to `a.py`. They said: leave it",
            {"field": "refusal", "refused": "Edit a.py", "text": "leave it"},
        ),
        ("refused_call", "The person refused `git push`.", {"refused": "git push", "tool": ""}),
        ("false_claim", "The agent said that tests pass, but none ran.", {"fact": "none ran"}),
        ("correction", "no, use uv", {"field": "request", "text": "no, use uv"}),
    ],
)
def test_a_sentence_becomes_fields_once(field, sentence, fields):
    migrated = as_fields({"field": field, "text": sentence, "basis": "measured", "key": "k"})
    assert migrated.items() >= (fields | {"key": "k"}).items()
    assert as_fields(migrated) == migrated
