"""Private text goes in by each door, and is looked for in every file and request."""

import copy
import json
from contextlib import ExitStack

import pytest

import afterword
from afterword.clients.otlp.connect import close_exporters, open_exporter
from afterword.core.paths import user_state
from afterword.signals import protocol
from afterword.signals.normalise import keep_unreadable, normalise
from afterword.signals.protocol import Unreadable
from afterword.signals.schema import schema
from afterword.store.project import open_project
from tests.support import transcripts
from tests.support.canaries import CODE, LINE, MARK, TEXT, TOKEN, files_holding, git_objects, holds
from tests.support.collector import Sink
from tests.support.forges import hosting
from tests.support.hooks import Agent, records, set_up
from tests.support.listening import answering
from tests.support.scripted_endpoint import ScriptedEndpoint
from tests.support.signals import execution, lines, outcome

SKILL = {"skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Ship it.\n---\n\nShip.\n"}


def filled(rules, text):
    """A value for every field that the schema names, with `text` wherever any text is allowed."""
    if "properties" in rules:
        return {key: filled(inner, text) for key, inner in rules["properties"].items()}
    if "items" in rules:
        return [filled(rules["items"], text)]
    if "enum" in rules:
        return rules["enum"][0]
    return 3 if "$ref" in rules else True if rules.get("type") == "boolean" else text


def whole(kind, text):
    rules = schema()
    document = filled(rules, text) | filled(
        rules["allOf"][protocol.TYPES.index(kind)]["then"], text
    )
    if kind == "partnership":
        document["observation"] |= {"signal_count_reviewed": 3, "time_window": text}
    extra = {"labels": {text: text}, "attribution": {"observed_model": text}, "other": [[text]]}
    return document | extra | {"signal_type": kind, "timestamp": execution("")["timestamp"]}


def places_in(value, path=()):
    if isinstance(value, (dict, list)):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, key)
            yield from places_in(inner, (*path, key))


def with_one_planted(kind):
    """Also where a score, a word of a list or a table belongs."""
    clean = whole(kind, "plain")
    for *parents, last in places_in(clean):
        inner = document = copy.deepcopy(clean)
        for key in parents:
            inner = inner[key]
        inner[last] = TEXT
        yield document


@pytest.mark.parametrize("kind", protocol.TYPES)
def test_no_field_of_a_signal_keeps_private_text_nor_does_a_refusal_quote_it(kind):
    documents = list(with_one_planted(kind))
    assert len(documents) > 20
    for document in documents:
        assert holds(document)
        try:
            signal = normalise(document)
        except Unreadable as error:
            signal = keep_unreadable(document, str(error))
        assert not holds([signal.document, signal.run_id, signal.warnings, signal.conversions])


@pytest.mark.slow
def test_signals_carry_none_to_a_file_a_transport_a_model_or_a_pull_request(
    repo, cli, home, tmp_path, monkeypatch, request
):
    repo.commit("Add", SKILL)
    posted = {}

    def take(path, headers, body):
        posted[path] = posted.get(path, b"") + body
        return 404 if path.startswith("/api") else 200, {}, b"{}"

    with ExitStack() as stack:
        forge = stack.enter_context(hosting("github", request))
        sink, url = stack.enter_context(Sink()), stack.enter_context(answering(take))
        model = stack.enter_context(ScriptedEndpoint(["Run the migration first."]))
        for name, value in {
            "AFTERWORD_WEBHOOK_URL": url + "/hook",
            "AFTERWORD_API_URL": url + "/api",
            "AFTERWORD_SHARE_TRACKER": "1",
            "AFTERWORD_SHARE_FOLDER": tmp_path / "team",
            "AFTERWORD_SHARE_GIT": forge.bare.path,
            "AFTERWORD_SHARE_OTEL": "1",
            "OTEL_EXPORTER_OTLP_ENDPOINT": sink.url,
            "AFTERWORD_MODEL": "m",
            "AFTERWORD_MODEL_ENDPOINT": model.url,
        }.items():
            monkeypatch.setenv(name, str(value))
        (tmp_path / "team").mkdir()
        notes = {"tsg_gap": f"The skill omits the migration with {TEXT}", "what_worked": TEXT}
        runs = [execution(f"r{n}", notes=notes, skill_used="deploy", model=LINE) for n in range(3)]
        runs += [outcome("r1", 2, issues_found=[TEXT]), outcome("r2", 5)]
        for document in [*runs, *(whole(kind, TEXT) for kind in protocol.TYPES)]:
            done = cli("signals", "emit", stdin=json.dumps(document))
            assert done.status == 0 and not holds(done), done
        odd = [document for kind in protocol.TYPES for document in with_one_planted(kind)]
        assert not holds(cli("signals", "import", "-", "--json", stdin=lines(odd[::7])))
        assert cli("patterns", "propose", "--use-model", "--json").data
        assert cli("review", "--propose", "--html", tmp_path / "review.html").status == 0
        cli("signals", "push")

    sent = {
        "webhook": posted["/hook"],
        "api": b"".join(body for path, body in posted.items() if path.startswith("/api")),
        "collector": sink.bytes,
        "model": model.requests,
        "pull requests": forge.pulls(),
        "issues": forge.issues(),
        "forge": [call.body for call in forge.calls],
        "branches": git_objects(forge.bare),
        "folder": [path.read_text() for path in (tmp_path / "team").rglob("*.json")],
    }
    assert [name for name, data in sent.items() if holds(data)] == []
    assert [name for name, data in sent.items() if not holds(data, "secret")] == []
    assert files_holding(tmp_path, home) == []


def test_the_hook_keeps_none_from_a_prompt_a_command_an_output_or_a_reply(repo, cli, home):
    set_up(repo)
    agent = Agent(repo)
    agent.start()
    agent.prompt(f"Fix the build. {TEXT}")
    own = repo.path / "app.py"
    agent.write(own.name, CODE + f"KEY = {TOKEN!r}\n")
    agent.shell(f"cat > /dev/null <<'EOF'\n{CODE}EOF\nmake", pretend=(0, CODE))
    agent.shell(f"npm test -- {LINE}", pretend=(1, f"npm: command not found\n{TEXT}"))
    agent.shell(f"pnpm test -- {LINE}", pretend=(0, f"3 passed\n{TEXT}"))
    agent.shell(f"make {'x' * 3000} {TOKEN} {'y' * 1964}", pretend=(2, f"\x1b[31m{TOKEN}\x1b[0m"))
    for _ in range(4):
        agent.shell(f"pytest {LINE}", pretend=(1, f"{TEXT}\nE  {LINE}\n1 failed"))
    agent.shell(f"git push --force https://app:{MARK}" + "@example.com/a", pretend=(1, TEXT))
    agent.prompt(f"No, use pnpm, not {LINE}")
    agent.prompt(f"Remember: deploy with {LINE}")
    assert agent.stop(f"All tests pass. {TEXT}")
    report = json.dumps(execution("told", notes={"what_was_hard": TEXT}))
    agent.stop(f"```json\n{report}\n```", continued=True)
    assert files_holding(repo.path, home) == [own]
    agent.end()
    assert cli("review").status == 0
    kept = {record["field"] for record in records(repo, "observation")}
    assert kept >= {"request", "remember", "false_claim"}
    assert files_holding(repo.path / ".signals", mark="[secret]")
    assert files_holding(user_state(), mark="[secret]")
    assert files_holding(repo.path, home) == [own]


@pytest.mark.parametrize("host", transcripts.HOSTS)
def test_nothing_private_is_copied_out_of_a_transcript(host, repo, cli, home):
    script = [
        ("prompt", f"Fix the build. {TEXT}"),
        ("read", CODE + TEXT),
        ("shell", f"npm test -- {LINE}", 127, f"npm: command not found {TEXT}"),
        ("shell", f"pnpm test -- {LINE}", 0, TEXT),
        ("refuse", f"deploy {LINE}", f"Never with {TEXT}"),
        ("prompt", f"No, use pnpm, not {TEXT}"),
        ("prompt", f"Remember: deploy with {TEXT}"),
        ("edit", "app.py"),
        ("shell", f"pytest {LINE}", 1, f"{TEXT}\n1 failed"),
        ("say", f"All tests pass. {TEXT}"),
    ]
    path = transcripts.write(host, repo.path, "s1", script)
    done = cli("review", "--history", "--html", "review.html", "--json")
    assert done.status == 0 and not holds(done)
    assert files_holding(repo.path / ".afterword", mark="deploy with [secret]")
    assert files_holding(repo.path, home) == [path]


@pytest.mark.parametrize("with_content", ["0", "1"])
def test_a_supervised_task_is_whole_only_in_its_private_file_while_it_waits(
    with_content, repo, cli, home, monkeypatch
):
    set_up(repo)
    replies = iter([RuntimeError(TEXT), f"I cannot help with that. {TEXT}"])

    def step(brief):
        reply = next(replies, f"TODO {TEXT}")
        if isinstance(reply, Exception):
            raise reply
        return reply

    with Sink() as sink:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", sink.url)
        monkeypatch.setenv("AFTERWORD_TELEMETRY_CONTENT", with_content)
        result = afterword.supervise(step, f"Total the rows. {TEXT}", check=lambda _: False)
        with open_project() as project:
            assert open_exporter(project.settings).flush(20)
        close_exporters()
    assert result.status == "manual_mode" and cli("review").status == 0
    assert sink.spans and not holds(sink.bytes)
    assert holds(sink.bytes, "total the rows") == (with_content == "1")
    [private] = files_holding(repo.path, home)
    assert private.is_relative_to(user_state()) and private.stem == result.run_id
