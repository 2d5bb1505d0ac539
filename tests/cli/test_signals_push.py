import json
import subprocess
import sys
import threading

import pytest

import afterword
from afterword.intake.sharing import escalate
from tests.support.collector import Sink
from tests.support.listening import answering, free_port
from tests.support.repo import Repo
from tests.support.server import Server
from tests.support.signals import execution, lines

ADAPTER = """import json, os
PATH = os.environ["SHELF"]
class Shelf:
    def send(self, documents):
        with open(PATH, "a") as file:
            file.writelines(json.dumps(document) + "\\n" for document in documents)
    def receive(self):
        return [json.loads(line) for line in open(PATH)] if os.path.exists(PATH) else []
"""
BLOCKED = (
    "signals",
    "emit",
    "--reason",
    "Ask <!channel> @all.",
    "--severity",
    "high",
    "--blocking",
)


@pytest.fixture(params=["api", "git", "folder", "adapter"])
def transport(request, tmp_path, monkeypatch):
    if request.param == "api":
        with Server(tmp_path / "server", AFTERWORD_SERVER_TOKEN="a-long-token") as server:
            monkeypatch.setenv("AFTERWORD_API_URL", server.url)
            monkeypatch.setenv("AFTERWORD_API_TOKEN", "a-long-token")
            yield
        return
    place = str(tmp_path / "shared")
    if request.param == "git":
        subprocess.run(["git", "init", "-q", "--bare", place], check=True)
    elif request.param == "adapter":
        monkeypatch.setenv("SHELF", place)
        (tmp_path / "shelf.py").write_text(ADAPTER)
        place = f"{tmp_path}/shelf.py:Shelf"
    monkeypatch.setenv(f"AFTERWORD_SHARE_{request.param.upper()}", place)
    yield


@pytest.mark.slow
def test_a_signal_is_one_document_however_it_travels(cli, repo, transport, tmp_path, monkeypatch):
    emitted = afterword.emit(execution("a", result={"turns_taken": 17}))
    cli("signals", "import", "-", stdin=lines([execution("someone-elses")]))
    before = repo.git("status", "--porcelain"), repo.git("branch", "--all")
    (planned,) = cli("signals", "push", "--dry-run", "--json").data["channels"][0]["documents"]
    assert planned == emitted.document | {"result": {"turns_taken": 10}}
    assert [cli("signals", "push", "--json").data["sent"] for _ in range(2)] == [1, 0]
    assert cli("review", "--json").data["imported"]["added"] == 0
    assert (repo.git("status", "--porcelain"), repo.git("branch", "--all")) == before

    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert cli("review", "--offline", "--json").data["imported"]["added"] == 0
    assert cli("review", "--json").json["issues"] == []
    assert cli("signals", "list", "--json").data == [planned | {"signal_id": emitted.id}]
    assert cli("signals", "push", "--json").data["sent"] == 0


@pytest.mark.slow
def test_concurrent_git_pushers_lose_nothing(tmp_path, monkeypatch):
    shared = tmp_path / "shared.git"
    subprocess.run(["git", "init", "-q", "--bare", shared], check=True)
    monkeypatch.setenv("AFTERWORD_SHARE_GIT", "origin")
    clones = [Repo.create(tmp_path / f"clone{number}") for number in range(5)]
    for clone in clones:
        clone.git("remote", "add", "origin", shared)
        afterword.emit(execution(clone.path.name), project=clone.path)
    command = [sys.executable, "-m", "afterword", "signals", "push"]
    assert [p.wait() for p in [subprocess.Popen(command, cwd=c.path) for c in clones]] == [0] * 5
    assert len(Repo(shared).git("ls-tree", "-r", "--name-only", "afterword-signals").split()) == 5


def test_each_signal_is_one_opentelemetry_event(cli, repo, monkeypatch):
    emitted = afterword.emit(execution("a"))
    with Sink() as sink:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", sink.url)
        monkeypatch.setenv("AFTERWORD_SHARE_OTEL", "1")
        assert cli("signals", "push", "--json").data["sent"] == 1
    (event,) = sink.events
    assert (event.name, event.attributes["afterword.run_id"]) == ("afterword.signal", "a")
    assert json.loads(event.attributes["afterword.signal.document"]) == emitted.document


def test_a_clones_settings_send_nothing_until_trusted(cli, repo, tmp_path):
    repo.write("afterword.toml", f"share.folder = '{tmp_path / 'out'}'")
    afterword.emit(execution("a"))
    assert "--trust" in cli("signals", "push").out
    assert not (tmp_path / "out").exists()
    cli("init", "--trust")
    assert cli("signals", "push", "--json").data["sent"] == 1


@pytest.mark.parametrize(("status", "tries"), [(503, 3), (429, 3), (401, 1), (400, 1), (200, 1)])
def test_only_a_busy_api_is_retried_and_the_signal_stays(cli, repo, monkeypatch, status, tries):
    requests = []

    def answer(*request):
        requests.append(request)
        return status, {"Retry-After": "0"}, b"<html>Sign in</html>"

    afterword.emit(execution("a"))
    with answering(answer) as url:
        monkeypatch.setenv("AFTERWORD_API_URL", url)
        monkeypatch.setenv("AFTERWORD_API_TOKEN", "private-token")
        result = cli("signals", "push", "--json")
    assert (result.status, result.json["data"]["waiting"], len(requests)) == (1, 1, tries)
    assert "private-token" not in result.out


def test_emitting_contacts_nobody_but_a_blocking_escalation_does_once(cli, repo, monkeypatch):
    bodies = []

    def answer(path, headers, body):
        bodies.append(json.loads(body))
        return 200, {}, b"ok"

    with answering(answer) as url:
        monkeypatch.setenv("AFTERWORD_WEBHOOK_URL", url + "/secret-path")
        cli(*BLOCKED[:-1])
        assert bodies == []
        result = cli(*BLOCKED, "--json")
        cli("signals", "push")
    assert result.data["delivered"] is True
    assert "secret-path" not in result.out
    (body,) = bodies
    assert body["signal"]["severity"] == "high"
    assert not set("<@") & set(body["text"])


def test_an_escalation_that_did_not_arrive_says_so_and_goes_later(cli, repo, monkeypatch):
    assert "No webhook or tracker" in cli(*BLOCKED).out
    monkeypatch.setenv("AFTERWORD_WEBHOOK_URL", f"http://127.0.0.1:{free_port()}")
    assert cli(*BLOCKED, "--json").data["delivered"] is False
    release = threading.Event()
    with answering(lambda *_: (release.wait(30), (200, {}, b""))[1]) as url:
        monkeypatch.setenv("AFTERWORD_WEBHOOK_URL", url)
        monkeypatch.setattr(escalate, "WAIT_SECONDS", 0.2)
        assert "has not reached a person" in cli(*BLOCKED).out
        release.set()
        assert cli("signals", "push", "--json").data["sent"] == 3


def test_what_an_adapter_prints_stays_out_of_the_json(cli, repo, monkeypatch):
    repo.write("own.py", "class Own:\n    def send(self, documents):\n        print('sending')\n")
    monkeypatch.setenv("AFTERWORD_SHARE_ADAPTER", "own.py:Own")
    cli("signals", "emit", "--confidence", 3, "--accuracy", 3, "--completeness", 3)
    result = cli("signals", "push", "--json")
    assert result.data["sent"] == 1 and "sending" in result.err


@pytest.mark.parametrize("place", ["own.py", "json"])
def test_a_missing_adapter_class_is_named(cli, repo, monkeypatch, place):
    repo.write("own.py", "")
    monkeypatch.setenv("AFTERWORD_SHARE_ADAPTER", f"{place}:Nope")
    assert f"{place} has no class Nope" in cli("signals", "push", "--json").json["error"]
