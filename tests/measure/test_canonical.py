from datetime import datetime, timedelta, timezone
from decimal import Decimal

import pytest
import rfc8785
from hypothesis import example, given, settings
from hypothesis import strategies as st

from afterword.core.errors import AfterwordError
from afterword.measure.canonical import canonical, json_value, money, recorded

scalars = (
    st.none()
    | st.booleans()
    | st.integers(-(2**53) + 1, 2**53 - 1)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text()
)
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner))


@pytest.mark.slow
@settings(max_examples=150)
@given(values)
@example([1.0, -0.0, 1e-4, 9e-5, 1e15, 1e21, 123456789012345.6, "\x7f\u2028\x1f"])
@example({"\U0001f600": 1, "\ufb33": 2, "a": 3})
def test_the_fast_path_agrees_with_the_reference_library(value):
    assert canonical(value) == rfc8785.dumps(value)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (float("nan"), "nan"),
        ([float("inf")], "inf"),
        (2**53, "beyond 2"),
        ({1: "a"}, "key 1"),
        (datetime(2026, 1, 1), "without a zone"),
        ("\ud800", "not Unicode"),
        (object(), "no JSON form"),
    ],
)
def test_what_has_no_single_form_is_refused_but_can_be_recorded(value, cause):
    with pytest.raises(AfterwordError, match=cause):
        json_value(value)
    assert canonical(recorded(value))


def test_a_value_that_contains_itself_is_cut_off():
    loop = []
    loop.append(loop)
    assert b"<too deep>" in canonical(recorded(loop))


def test_money_and_times_keep_one_exact_form():
    noon = datetime(2026, 1, 1, 14, tzinfo=timezone(timedelta(hours=2)))
    assert json_value([Decimal("1.10"), noon]) == ["1.10", "2026-01-01T12:00:00Z"]
    assert money(0.1, "A cost") + money("0.2", "A cost") == Decimal("0.3")
