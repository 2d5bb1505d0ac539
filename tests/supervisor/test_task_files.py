import json
import sys
import time

import pytest

from afterword.core.errors import AfterwordError
from afterword.supervisor.task import Task, Try
from afterword.supervisor.task_files import TaskFiles


def saved(files, status):
    task = Task("secret plan", status=status, tries=[Try("coder", 1, "secret in", None, "secret")])
    files.save(task)
    return task


def test_a_waiting_task_is_private_and_reads_back_whole(tmp_path):
    task = saved(files := TaskFiles(tmp_path / "t"), "manual_mode")
    assert files.load(task.run_id[:8]) == task
    if sys.platform != "win32":
        assert (tmp_path / "t" / f"{task.run_id}.json").stat().st_mode & 0o077 == 0


def test_a_result_stays_for_its_hours_and_is_then_deleted_unread(tmp_path, monkeypatch):
    saved(TaskFiles(tmp_path, result_hours=0), "success")
    assert not list(tmp_path.rglob("*.json"))
    task = saved(files := TaskFiles(tmp_path, result_hours=2), "success")
    files.sweep()
    assert files.load(task.run_id[:8]).tries[0].output == "secret"
    assert files.expiry(task) == task.updated_at + 7200
    monkeypatch.setattr(time, "time", lambda: task.updated_at + 7300)
    files.sweep()
    assert not list(tmp_path.rglob("*.json"))


def test_of_two_who_read_a_waiting_task_only_the_first_goes_on(tmp_path):
    task = saved(files := TaskFiles(tmp_path), "manual_mode")
    first, second = files.load(task.run_id), files.load(task.run_id)
    with files.take(first):
        files.save(first)  # it stopped again, and waits as before
    with pytest.raises(AfterwordError, match="by someone else"), files.take(second):
        pass


def test_an_expired_task_is_deleted(tmp_path):
    saved(files := TaskFiles(tmp_path, keep_days=-1), "manual_mode")
    assert files.all() == []
    assert not list(tmp_path.glob("*.json"))


def test_a_task_whose_process_is_gone_is_not_shown_as_running(tmp_path):
    task = saved(files := TaskFiles(tmp_path), "running")
    with files.hold(task.run_id):
        assert files.load(task.run_id).status == "running"
        with pytest.raises(AfterwordError, match="is running"), files.hold(task.run_id):
            pass
    assert files.load(task.run_id).is_waiting


@pytest.mark.parametrize(("text", "code"), [(json.dumps({"format": 2}), "newer"), ("{", "damaged")])
def test_a_newer_or_damaged_file_is_refused_and_hides_no_other(tmp_path, text, code):
    task = saved(files := TaskFiles(tmp_path), "manual_mode")
    (tmp_path / "00000000.json").write_text(text)
    with pytest.raises(AfterwordError, match=code):
        files.load("00000000")
    assert files.all() == [task]


def test_an_id_is_never_a_path_or_a_pattern(tmp_path):
    saved(files := TaskFiles(tmp_path), "manual_mode")
    for name in ("*", "../x", ""):
        with pytest.raises(AfterwordError, match="No task"):
            files.load(name)
