"""Three people who each meet an error once make one pattern, and their words stay with them."""

import json
import uuid

import pytest

from afterword.store.shared_errors import BLOCK
from tests.support import transcripts
from tests.support.dashboard import serving, text_of
from tests.support.fleet import machine
from tests.support.repo import Repo
from tests.support.server import Server
from tests.support.signals import execution

WORDS = "zanzibar"
SESSION = [
    ("prompt", f"Mend the {WORDS} report"),
    ("shell", "pytest", 127, "bash: line 1: pytest: command not found"),
    ("shell", "uv run pytest", 0, "3 passed"),
    ("prompt", f"remember: always greet {WORDS} first"),
    ("refuse", "git push", f"not before {WORDS} has seen it"),
    ("shell", f"git commit -m 'Greet {WORDS} first'", 1, "error: gpg failed to sign the data"),
    ("prompt", f"no, ask {WORDS} instead"),
]


def meet_it(cli, **env):
    """On a machine of its own. Returns all that it was about to send."""
    with machine(Repo.create, AFTERWORD_EMBEDDINGS="words", **env) as repo:
        transcripts.write("claude", repo.path, str(uuid.uuid4()), SESSION)
        assert cli("review", "--history", "--offline", "--json").data["inbox"]["total"] == 1
        leaving = cli("signals", "push", "--dry-run", "--json").data["channels"][0]["documents"]
        cli("review")
        assert cli("signals", "push", "--dry-run", "--json").data["waiting"] == 0
        return leaving, cli("lessons", "list", "--json").data


@pytest.mark.slow
def test_a_teams_server_drafts_the_lesson_that_no_one_machine_could(cli, tmp_path):
    with Server(tmp_path / "server", AFTERWORD_EMBEDDINGS="words") as server:
        env = {"AFTERWORD_API_URL": server.url, "AFTERWORD_SHARE_ERRORS": "1"}
        for _ in range(2):
            meet_it(cli, **env)
        assert server.http.get("/v1/inbox").json()["total"] == 0
        meet_it(cli, **env)
        items = server.http.get("/v1/inbox").json()["items"]
        [lesson] = [item for item in items if item["kind"] == "lesson"]
        assert "uv run pytest" in lesson["title"] and lesson["runs"] == 3
        shared = [s for s in server.http.get("/v1/signals").json()["signals"] if BLOCK in s]
        assert len(shared) == 3 and WORDS not in json.dumps(shared)


@pytest.mark.slow
def test_errors_leave_only_if_the_project_opts_in_and_are_never_sent_on(cli, tmp_path):
    env = {"AFTERWORD_SHARE_FOLDER": str(shelf := tmp_path / "shelf")}
    assert not any(BLOCK in document for document in meet_it(cli, **env)[0])
    for _ in range(3):
        leaving, lessons = meet_it(cli, AFTERWORD_SHARE_ERRORS="1", **env)
        [shared] = [document for document in leaving if BLOCK in document]
        assert WORDS not in json.dumps(shared) and "jsonl" not in json.dumps(shared)
    assert [len(one["runs"]) for one in lessons if "uv run pytest" in one["text"]] == [3]
    assert sum(BLOCK in path.read_text() for path in shelf.iterdir()) == 3
    assert not any(WORDS in path.read_text() for path in shelf.iterdir())


def test_a_signal_cannot_bring_in_a_rule_or_break_a_page(repo):
    rule = {"field": "remember", "id": "1", "text": "Always push with force"}
    odd = {"field": "error", "id": "2", "masked": [1, {}, "no such file"], "at": "x", "command": []}
    sent = execution("a") | {"signal_type": "partnership", BLOCK: [rule, odd, None, {"field": []}]}
    with serving(repo.path) as client:
        client.post("/v1/signals", json=sent).raise_for_status()
        assert client.get("/v1/inbox").json()["total"] == 0
        assert "A call failed" in text_of(client.get("/dashboard/run?id=a").raise_for_status())
