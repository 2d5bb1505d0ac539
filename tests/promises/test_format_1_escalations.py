"""Format 1 kept no state for an escalation, so the upgrade makes each from its signals."""

from afterword.store import runs, search
from afterword.store.project import open_project
from tests.promises.test_format_1 import SIGNALS, kept, project  # noqa: F401


def test_its_escalations_are_open_and_can_be_resolved(kept, cli):  # noqa: F811
    expected = {s["signal_id"] for s in SIGNALS if s["signal_type"] == "escalation"}
    listed = cli("escalations", "list", "--json").data
    assert expected and {one["id"] for one in listed} == expected
    cli("escalations", "resolve", *expected)
    assert cli("escalations", "list", "--json").data == []
    with open_project() as opened:
        notes = runs.notes(opened.store)
        assert len(set(notes)) == len(notes)
        assert search.notes(opened.store, "proxy", 1)
