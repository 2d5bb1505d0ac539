import uuid

import pytest

from afterword.intake.ingest import ingest
from afterword.store import identities, runs, search
from afterword.store.database import open_store
from tests.support.signals import escalation, execution

NOTES = {
    "a": "The migrations in db/schema.sql need a rebuilt index",
    "b": "A migration hung behind the proxy",
    "c": "プロキシの設定が見つからない",
}


@pytest.fixture
def store(database_env, tmp_path):
    location = database_env.get("AFTERWORD_DATABASE_URL", str(tmp_path / "store.db"))
    opened = open_store(location, uuid.uuid4().hex)
    add(opened, *(execution(name, notes={"tsg_gap": text}) for name, text in NOTES.items()))
    yield opened
    opened.close()


def add(store, *documents):
    ingest(store, documents, 0)
    runs.fold(store)


@pytest.mark.parametrize(
    ("query", "run_ids"),
    [
        ("MIGRATION", ["a", "b"]),
        ("proxy migrations", ["b"]),
        ("schema.sql", ["a"]),
        ("設定", ["c"]),
        ('"proxy" -hung* (', ["b"]),
        ("proxy OR index", []),
        ("'; --", []),
    ],
)
def test_a_note_is_found_by_all_the_words_and_no_sign_is_an_operator(store, query, run_ids):
    assert sorted(note.run_id for note in search.notes(store, query, 10)) == run_ids


def test_what_arrives_later_is_found_and_what_is_forgotten_is_not(store, tmp_path):
    assert search.escalations_about(store, "staging", 10) == []
    add(store, escalation("d", "Staging is down"), execution("d", notes={"tsg_gap": "zanzibar"}))
    assert [one.run_id for one in search.escalations_about(store, "staging", 10)] == ["d"]
    assert len(search.notes(store, "zanzibar", 10)) == 1
    identities.forget(store, ["d"])
    store.purge_log()
    assert not any(b"zanzibar" in path.read_bytes() for path in tmp_path.glob("store.db*"))
    assert search.notes(store, "zanzibar", 10) == []
    assert len(search.notes(store, "migration", 10)) == 2


def test_a_run_is_found_by_the_start_of_its_id(store):
    add(store, execution(name := "0b5e7a52-6c1d-4f0a-9d55-3a1f6c2e9b10"))
    assert search.runs_starting_with(store, name[:8], 5) == [name]
    assert search.runs_starting_with(store, name[:12], 5) == [name]
    assert search.runs_starting_with(store, "0b5e7a53", 5) == []
