import pytest

from afterword.core.clock import DAY
from afterword.core.errors import AfterwordError
from afterword.store.window import parse_window, window_for_volume

NOW = 1000 * DAY


@pytest.mark.parametrize(("signals", "label"), [(49, "7d"), (50, "3d"), (500, "3d"), (501, "24h")])
def test_the_window_follows_volume(signals, label):
    assert window_for_volume(signals, [NOW - DAY], NOW).label == label


def test_a_quiet_project_looks_back_to_its_last_200_runs_and_says_so():
    times = [NOW - step * DAY / 5 for step in range(1000, 0, -1)]
    window = window_for_volume(35, times, NOW)
    assert window.label == "41d"
    assert "stretched" in window.describe()


def test_the_stretch_ends_at_90_days():
    assert window_for_volume(1, [NOW - 400 * DAY, NOW], NOW).since == NOW - 90 * DAY


@pytest.mark.parametrize(("text", "days"), [("24h", 1), (" 7D", 7), ("2w", 14), ("30 days", 30)])
def test_a_window_is_read_as_people_write_it(text, days):
    assert parse_window(text, NOW).since == NOW - days * DAY


@pytest.mark.parametrize("text", ["0d", "-3d", "soon", "3m", "9" * 50])
def test_anything_else_is_wrong_usage(text):
    with pytest.raises(AfterwordError, match="not a window"):
        parse_window(text, NOW)
