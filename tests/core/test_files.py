import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from afterword.core import files, quickjson
from afterword.core.files import Lock, create_file, replace_file


def test_replacing_keeps_the_link_and_the_mode(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    replace_file(link, b"new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o640)


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    assert create_file(tmp_path / "a", b"old")
    assert not create_file(tmp_path / "a", b"new")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        replace_file(tmp_path / "a", b"new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


@pytest.mark.parametrize("write", [replace_file, create_file])
def test_the_next_write_removes_what_a_killed_one_left(tmp_path, write):
    files._draft(str(tmp_path / "a"), b"half", False, False)
    others = files._draft(str(tmp_path / "b"), b"being written", False, False)
    write(tmp_path / "a", b"new")
    assert sorted(os.listdir(tmp_path)) == [os.path.basename(others), "a"]


@pytest.mark.parametrize(("write", "last"), [(replace_file, b"slow"), (create_file, b"quick")])
def test_a_writer_that_another_overtakes_does_not_fail(tmp_path, monkeypatch, write, last):
    def overtake(_):
        monkeypatch.setattr(os, "fsync", lambda _: None)
        write(tmp_path / "a", b"quick")

    monkeypatch.setattr(os, "fsync", overtake)
    write(tmp_path / "a", b"slow")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a", last)]


def test_a_held_lock_times_out_and_is_free_afterwards(tmp_path):
    with Lock(tmp_path / "lock", 1), pytest.raises(TimeoutError), Lock(tmp_path / "lock", 0.01):
        pass
    with Lock(tmp_path / "lock", 0) as lock:
        assert os.path.exists(lock.path)


@pytest.mark.slow
@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=8,
    )
)
def test_the_hooks_json_agrees_with_the_standard_one(value):
    assert json.loads(quickjson.dumps(value)) == value == quickjson.loads(json.dumps(value))
