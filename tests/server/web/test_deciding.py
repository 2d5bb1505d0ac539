"""The dashboard's forms: who may send one, what it does, and that it does so once."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

import afterword
from afterword.store import decisions
from tests.support import pipeline_script as pipeline
from tests.support.dashboard import Page, commands_in, press, serving, text_of
from tests.support.forges import hosting
from tests.support.gitea import gitea_server  # noqa: F401
from tests.support.notes import PROXY, report
from tests.support.scripted_endpoint import ScriptedEndpoint
from tests.support.signals import escalation

TOKENS = "default:read:the-reader,default:write:the-writer,shop:all:of-the-shop"
RULE = "Set `HTTPS_PROXY` before you run npm install."


@pytest.fixture(autouse=True)
def _by_words(home, monkeypatch):
    monkeypatch.setenv("AFTERWORD_EMBEDDINGS", "words")


@pytest.fixture
def lesson(repo, cli):
    """The address of a draft's page."""
    repo.commit("Add notes", {"AGENTS.md": "# Notes\n"})
    report(*PROXY, skill=None)
    return "/dashboard/lesson?id=" + cli("lessons", "list", "--json").data[0]["id"]


def record(client):
    made = decisions.latest(client.app.state.hosting.own.store, None)
    return [(one.action, one.person) for one in reversed(made)]


def sign_in(client, token, **more):
    return client.post("/dashboard/sign-in", data={"token": token, **more})


@pytest.mark.slow
def test_decisions_outlive_a_restart(database_env, repo, monkeypatch, lesson):
    for name, value in database_env.items():
        monkeypatch.setenv(name, value)
    with serving(repo.path) as client:
        client.post("/v1/signals", json=escalation("a", "No access"))
        press(client, "/dashboard", "resolve")
        press(client, lesson, "dismiss", note="The proxy goes next week")
    with serving(repo.path) as client:
        assert "Nothing waits for you" in text_of(client.get("/dashboard"))
        assert "resolved by Test" in text_of(client.get("/dashboard/escalations"))
        assert "“The proxy goes next week”" in text_of(client.get(lesson))
        assert record(client) == [("resolved", "Test"), ("dismissed", "Test")]


@pytest.mark.slow
def test_a_form_sent_twice_at_once_acts_once_and_a_stale_one_is_refused(repo, lesson):
    with serving(repo.path) as client:
        page = Page(client.get(lesson))
        with ThreadPoolExecutor(2) as pool:
            replies = list(pool.map(lambda _: client.post(**page.form("accept")), range(2)))
        assert [reply.status_code for reply in replies] == [200, 200]
        assert (repo.path / "AGENTS.md").read_text().count("afterword:lesson p-") == 1
        late = client.post(**page.form("dismiss", note="No"))
        assert late.status_code == 409 and "was accepted by Test" in text_of(late)
        assert record(client) == [("accepted", "Test")]


@pytest.mark.slow
def test_what_is_accepted_is_what_the_page_showed(repo, lesson):
    with serving(repo.path) as client:
        shown = Page(client.get(lesson)).form("accept")
        report(*["The corporate proxy blocks npm install from the office"] * 9, skill=None)
        client.post(**shown)
    assert shown["data"]["text"] in (repo.path / "AGENTS.md").read_text()


@pytest.mark.parametrize(
    ("typed", "status", "cause"),
    [
        ({"action": "dismiss", "note": " "}, 400, "Say why"),
        ({"text": ""}, 400, "no text"),
        ({"seen": "x"}, 400, "not whole"),
        ({"action": "merge"}, 400, "The action is one of"),
        ({"id": "p-0"}, 404, "No pattern or lesson"),
    ],
)
def test_a_bad_form_changes_nothing(repo, lesson, typed, status, cause):
    with serving(repo.path) as client:
        form = Page(client.get(lesson)).form("accept")
        reply = client.post(form["url"], data=form["data"] | typed)
        assert reply.status_code == status and cause in text_of(reply)
        assert record(client) == [] and (repo.path / "AGENTS.md").read_text() == "# Notes\n"


@pytest.mark.slow
def test_only_a_write_token_from_this_site_decides(repo, lesson, monkeypatch):
    monkeypatch.setenv("AFTERWORD_SERVER_TOKENS", TOKENS)
    afterword.supervise(lambda _: "", "Write the notes", retries=0)
    with serving(repo.path, tasks="on", accept="working-tree") as client:
        sign_in(client, "the-reader")
        sign_in(client, "the-writer", person="the lead")
        form = Page(client.get(lesson)).form("accept")
        details = [a["href"] for a in Page(client.get("/dashboard")).links if "id=" in a["href"]]
        for foreign in ({"Origin": "https://other.example"}, {"Sec-Fetch-Site": "cross-site"}):
            assert client.post(**form, headers=foreign).status_code == 403
        assert client.get("/v1/signals").status_code == 401  # the cookie opens only pages
        client.post("/dashboard/sign-out")
        assert client.post(**form).status_code == 401

        sign_in(client, "the-reader")
        assert client.post(**form).status_code == 403
        for path in (*details, "/dashboard", "/dashboard/escalations", "/dashboard/tasks"):
            content = client.get(path).raise_for_status().text.partition("<main")[2]
            assert content.count("<button") == 1 and 'class="button' not in content, path  # Live
        assert record(client) == []
        sign_in(client, "the-writer", person="the lead")
        client.post(**form).raise_for_status()
        assert record(client) == [("accepted", "the lead")]


def test_signing_in_says_what_is_wrong_and_leads_only_back_to_the_dashboard(repo, monkeypatch):
    monkeypatch.setenv("AFTERWORD_SERVER_TOKENS", TOKENS)
    with serving(repo.path) as client:
        asked = client.get("/dashboard/runs?window=7d")
        assert asked.status_code == 401
        assert Page(asked).forms[0]["fields"]["back"] == "/dashboard/runs?window=7d"
        assert "does not know that token" in text_of(sign_in(client, "a-wrong-one"))
        assert "may only write" in text_of(sign_in(client, "the-writer"))
        signed = sign_in(client, " the-reader\n", back="//other.example/dashboard")
        assert signed.url == "http://localhost/dashboard"
        cookie = signed.history[0].headers["set-cookie"]
        assert "HttpOnly" in cookie and "the-reader" not in cookie
        refused = client.get("/dashboard?project=shop")
        assert refused.status_code == 403 and "You may read default" in text_of(refused)
        assert client.get("/dashboard", auth=("", "of-the-shop")).status_code == 200
        cookies = client.cookies
    monkeypatch.setenv("AFTERWORD_SERVER_TOKENS", "default:read:a-new-token")
    with serving(repo.path) as client:
        client.cookies = cookies
        assert "no longer does" in text_of(client.get("/dashboard"))


@pytest.mark.slow
@pytest.mark.parametrize("forge", ["github", pytest.param("gitea", marks=pytest.mark.slow)])
def test_on_a_teams_server_accepting_opens_the_pull_request(forge, request, repo, lesson):
    request.getfixturevalue("monkeypatch").setenv("AFTERWORD_SERVER_TOKEN", "of-the-team")
    with hosting(forge, request) as hosted, serving(repo.path) as client:
        sign_in(client, "of-the-team")
        page = press(client, lesson, "accept", text=RULE)
        [pull] = hosted.pulls()
        assert (
            "It waits in its pull request" in text_of(page) and f'/{pull["number"]}"' in page.text
        )
        assert (repo.path / "AGENTS.md").read_text() == "# Notes\n"
        assert RULE in repo.git("show", f"afterword/{lesson.partition('=')[2]}:AGENTS.md")
        assert "Nothing waits for you" in text_of(client.get("/dashboard"))


def test_a_project_with_no_checkout_here_can_dismiss_and_not_accept(repo, lesson):
    documents = next(repo.path.glob(".signals/*.jsonl")).read_text().splitlines()
    with serving(repo.path) as client:
        client.post("/v1/signals?project=shop", content=f"[{','.join(documents)}]")
        page = client.get(lesson + "&project=shop")
        assert "no checkout of this project" in text_of(page)
        form = Page(page).form("edit")
        assert client.post(form["url"], data=form["data"] | {"action": "accept"}).status_code == 409
        assert "Dismissed" in text_of(client.post(**Page(page).form("dismiss", note="Known")))
        assert client.get("/v1/inbox").json()["total"] == 1


def test_an_ailing_skill_is_dismissed_and_brought_back(repo):
    report(*[{}] * 6, confidence=1)
    with serving(repo.path) as client:
        after = press(client, "/dashboard", "dismiss", note="It is being rewritten")
        assert "Nothing waits for you" in text_of(after)
        press(client, "/dashboard/skills", "undo")
        assert client.get("/v1/inbox").json()["counts"] == {"skill": 1}


@pytest.mark.slow
def test_a_trouble_with_no_draft_gets_a_persons_lesson(repo):
    repo.commit("Add notes", {"AGENTS.md": "# Notes\n"})
    report(*PROXY, field="environment_blockers", skill=None)
    with serving(repo.path) as client:
        [item] = client.get("/v1/inbox").json()["items"]
        assert item["kind"] == "pattern"
        drafted = press(client, f"/dashboard/pattern?id={item['id']}", "edit", text=RULE)
        client.post(**Page(drafted).form("accept")).raise_for_status()
        assert client.get("/v1/lessons").json()["lessons"][0]["text"] == RULE
        reworded = Page(client.get(drafted.url)).form("accept", text="Use the mirror for npm.")
        client.post(**reworded).raise_for_status()
    assert "- Use the mirror for npm." in (repo.path / "AGENTS.md").read_text()


def test_escalations_have_routes(repo):
    with serving(repo.path) as client:
        name = client.post("/v1/signals", json=escalation("a", "No access")).json()["signal_id"]
        path = f"/v1/escalations/{name}"
        assert client.post(f"{path}/acknowledge").json()["state"] == "acknowledged"
        for _ in range(2):
            client.post(f"{path}/resolve?by=the+lead", json={"note": "Done"}).raise_for_status()
        assert client.post(f"{path}/acknowledge").status_code == 409
        assert client.get("/v1/escalations").json() == {"escalations": [], "total": 0}
        steps = client.get(path).json()["decisions"]
        assert [(step["by"], step["note"]) for step in steps] == [
            ("Test", ""),
            ("the lead", "Done"),
        ]
        assert client.get(f"{path}?project=other").status_code == 404


@pytest.fixture
def model(monkeypatch):
    with ScriptedEndpoint(pipeline.script()) as endpoint:
        monkeypatch.setenv("AFTERWORD_MODEL_ENDPOINT", endpoint.url)
        monkeypatch.setenv("AFTERWORD_MODEL", "scripted")
        yield endpoint


@pytest.mark.slow
def test_a_task_is_started_once_and_of_two_resumes_one_is_refused(repo, model):
    with serving(repo.path, tasks="on") as client, ThreadPoolExecutor(2) as pool:
        given = {"task": pipeline.TASK, "kind": "code", "budget": "1"}
        form = Page(client.get("/dashboard/tasks")).form("start", **given)
        assert {reply.status_code for reply in pool.map(lambda _: client.post(**form), "ab")} == {
            200
        }
        name = form["data"]["id"]
        client.get(f"/tasks/{name}/stream")  # it ends when the task does

        def resume(guidance):
            body = {"guidance": guidance, "budget": 99_999}
            return client.post(f"/tasks/{name}/resume", json=body).status_code

        statuses = dict(zip("ab", pool.map(resume, "ab"), strict=True))
        assert sorted(statuses.values()) == [202, 409]
        client.get(f"/tasks/{name}/stream")
        assert client.get(f"/tasks/{name}").json()["guidance"] == [min("ab", key=statuses.get)]
        assert [action for action, _ in record(client)] == ["started", "resumed"]


def test_without_tasks_no_form_steers_one_and_the_printed_command_does(repo, model, cli):
    check = ("--check-command", "exit 0", "--execute")
    stopped = cli("supervise", "run", pipeline.TASK, "--budget", 1, *check, "--json").json["data"]
    with serving(repo.path) as client:
        page = client.get(f"/dashboard/task?id={stopped['run_id']}")
        assert Page(page).forms == []
        form = {"id": str(uuid.uuid4()), "action": "start", "task": "Go", "seen": "0"}
        assert client.post("/dashboard/task", data=form).status_code == 403
    assert cli(*commands_in([page])[0]).status == 0
