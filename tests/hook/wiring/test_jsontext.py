import json

from hypothesis import given
from hypothesis import strategies as st

from afterword.core import jsonc
from afterword.hook.wiring import jsontext

TEXT = st.text('a/*,:"\\]} é', max_size=5)
VALUES = st.recursive(
    st.none() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", " // a, b ]\n", ' /* "c", } */ '])


def written(items, gaps, trailing):
    """An array with any gaps around its commas."""
    parts = [f"{gaps[2 * i]}{json.dumps(item)}{gaps[2 * i + 1]}" for i, item in enumerate(items)]
    return '{"list": [' + ",".join(parts) + ("," if trailing and items else "") + gaps[-1] + "]}"


@given(st.lists(VALUES, max_size=3), st.lists(GAPS, min_size=7, max_size=7), st.booleans(), VALUES)
def test_an_edit_changes_one_element_and_keeps_every_comment(items, gaps, trailing, new):
    text = written(items, gaps, trailing)
    longer = jsontext.append(text, ("list",), new)
    assert jsonc.loads(longer) == {"list": [*items, new]}
    for index in range(len(items) + 1):
        shorter = jsontext.remove(longer, ("list", index))
        assert jsonc.loads(shorter)["list"] == [
            v for i, v in enumerate([*items, new]) if i != index
        ]
        assert [shorter.count(c) for c in ("a, b", '"c"')] == [
            text.count(c) for c in ("a, b", '"c"')
        ]


@given(st.dictionaries(TEXT, VALUES, max_size=3), st.sampled_from([None, 2, 4, "\t"]), VALUES)
def test_removing_what_was_added_gives_back_the_same_text(document, indent, new):
    text = json.dumps(document, indent=indent) + "\n"
    longer = jsontext.append(text, (), new, "key")
    assert json.loads(longer) == {**document, "key": new}
    assert jsontext.remove(longer, ("key",)) == text
