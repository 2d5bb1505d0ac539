from afterword.core import journal
from afterword.core.paths import find_places


def records(places):
    return [record for path in journal.files(places) for record, _ in journal.read(path)]


def test_a_torn_line_does_not_take_the_next_with_it(repo):
    places = find_places()
    journal.append(places, {"kind": "run", "run_id": "a"})
    with open(journal.files(places)[0], "ab") as file:
        file.write(b'{"v":1,"kind":"ru')
    assert len(records(places)) == 1
    journal.append(places, {"kind": "run", "run_id": "b"})
    assert [record and record["run_id"] for record in records(places)] == ["a", None, "b"]


def test_erasing_a_run_keeps_the_others_at_their_offsets(repo):
    places = find_places()
    journal.append(places, *({"kind": "run", "run_id": run, "note": "a"} for run in "aba"))
    before = list(journal.read(journal.files(places)[0]))
    assert journal.erase(places, "a") == 2
    assert list(journal.read(journal.files(places)[0])) == [before[1]]


def test_worktrees_share_one_journal_that_git_does_not_see(repo, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "second")
    journal.append(find_places(str(tmp_path / "second")), {"kind": "run", "run_id": "a"})
    assert len(records(find_places())) == 1
    assert repo.git("status", "--porcelain") == ""
