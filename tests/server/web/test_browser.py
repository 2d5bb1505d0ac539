"""The dashboard in real Chromium."""

import contextlib
import functools
import http.server
import json
import shutil
from urllib.parse import parse_qs, quote, urlsplit

import pytest

from afterword.core import journal
from afterword.core.finding import Finding
from afterword.measure import Function, Scenario, measure
from afterword.store.project import open_project
from afterword.supervisor.project import task_files
from afterword.supervisor.task import Task, Try
from tests.support import team, tools
from tests.support.listening import Loopback
from tests.support.server import Server
from tests.support.signals import execution, outcome

playwright = tools.need_module("playwright.sync_api") if tools.STRICT else None
playwright = playwright or pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

SECTIONS = ["", "/trust", "/patterns", "/skills", "/escalations", "/runs", "/rules", "/tasks"]
SECTIONS += ["/certificates"]
MARKUP = "\"'></title></pre></option><i id=own onclick=x>{{7*7}}</i><script>x</script>&amp;"


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None) or tools.unavailable("Chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    team.play(folder := tmp_path_factory.mktemp("storefront"))
    with Server(folder, "--rate", "0") as running:
        yield running


@pytest.fixture
def open_page(browser):
    """A page that fails the test if a script fails, or if anything comes from another server."""
    faults = []
    with contextlib.ExitStack() as stack:

        def open_(url, **options):
            page = stack.enter_context(browser.new_context(**options)).new_page()
            own = urlsplit(url).netloc
            page.on("pageerror", faults.append)
            page.on("request", lambda r: urlsplit(r.url).netloc == own or faults.append(r.url))
            page.goto(url)
            return page

        yield open_
    assert faults == []


def query(page):
    return {name: value for name, [value] in parse_qs(urlsplit(page.url).query).items()}


def test_a_browser_lands_on_it_and_a_circle_leads_to_a_runs_timeline(server, open_page):
    page = open_page(server.url + "/?window=14d")
    expect(page.locator(".items li").first).to_contain_text("Staging refuses the deploy role")
    circle = page.locator("svg a[href*='claim=4&grade=4']")
    runs = circle.locator("text").text_content()
    circle.click()
    expect(page.locator("h1")).to_have_text(f"{runs} runs")
    page.get_by_role("link", name=team.TRACED[:8]).click()
    told = [
        "hook",
        "generated_file",
        "orders.py",
        "9fceb02",
        "Checkpoint",
        "Self-report",
        "Outcome",
    ]
    expect(page.locator(".timeline h2")).to_contain_text(told)


def test_it_works_by_keyboard_and_filters_live_in_the_address(server, open_page):
    page = open_page(server.url + "/dashboard/runs?window=14d&show=lost")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    for key in ("Enter", "Tab", "Tab", "d", "Tab", "Tab", "Tab"):
        page.keyboard.press(key)
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert query(page) == {"window": "14d", "show": "lost", "skill": "db-migration"}
    assert set(page.locator("td:nth-child(5)").all_inner_texts()) == {"db-migration"}
    page.get_by_role("link", name="Skills").press("Enter")
    expect(page.locator(".skill h2")).to_have_text(["db-migration high"])
    page.locator("svg a").first.press("Enter")
    expect(page.get_by_label("Remove a filter")).to_contain_text("from")


def test_dark_is_dark_and_a_phone_never_scrolls_sideways(server, open_page):
    brightness = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert open_page(server.url + "/dashboard").evaluate(brightness) > 200
    page = open_page(server.url, color_scheme="dark", viewport={"width": 360, "height": 740})
    pattern = server.http.get("/v1/insights/patterns").json()["rows"][0]["id"]
    for path in [*SECTIONS, f"/run?id={team.TRACED}", f"/pattern?window=7d&id={pattern}"]:
        assert page.goto(f"{server.url}/dashboard{path}").ok
        assert page.evaluate(brightness) < 50
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_an_open_page_shows_what_arrives_and_says_when_it_cannot(server, open_page):
    page = open_page(server.url + "/dashboard?project=new")
    page.clock.install()
    page.reload()
    expect(page.locator("main")).to_contain_text("No runs yet")
    stuck = {"signal_type": "escalation", "reason": "The disk is full", "severity": "critical"}
    server.http.post("/v1/signals?project=new", json=stuck)
    page.clock.run_for(16_000)
    expect(page.locator(".items")).to_contain_text("The disk is full")
    assert page.title().startswith("(1) ")
    page.context.set_offline(True)
    page.clock.resume()
    page.locator("#live").dblclick()
    expect(page.locator("#live")).to_have_text("Out of date")


def test_the_inspector_follows_a_task_and_keeps_the_readers_place(tmp_path, open_page):
    task = Task("Add two numbers", tries=[Try("planner", 1, "Plan the sum", output="1. Add")])
    files = task_files(open_project(tmp_path))
    with Server(tmp_path) as server, files.hold(task.run_id):
        files.save(task)
        page = open_page(server.url + "/dashboard/tasks")
        page.get_by_role("link", name="Add two numbers").click()
        page.locator("summary").press("Enter")
        task.tries.append(Try("coder", 1, "Code the plan", output="def add(a, b): ..."))
        files.save(task)
        expect(page.locator("#attempt-2 pre")).to_have_text(["Code the plan", "def add(a, b): ..."])
        expect(page.get_by_text("Plan the sum")).to_be_hidden()
        expect(page.locator("#attempt-1 summary")).to_be_focused()


def test_markup_in_any_field_stays_text_on_every_page(tmp_path, open_page):
    text, project = MARKUP, open_project(tmp_path)
    names = dict.fromkeys(("agent_name", "skill_used", "resumed_from_run_id", text), text)
    names |= {"attribution": {"observed_model": text}, "labels": {text: text, "skill_hash": text}}
    notes = dict.fromkeys(("tsg_gap", "what_worked", text), f"The proxy guide lacks {text}")
    run_ids = [text, *(f"../{number}?{text}" for number in range(5))]
    sent = [execution(run_id, 5, notes=notes, **names) for run_id in run_ids]
    sent += [outcome(run_id, 1, issues_found=[text], **names) for run_id in run_ids]
    about = {"run_id": text, "reason": text + "\ud800", "requested_action": text, **names}
    sent += [{"signal_type": kind, **about} for kind in ("escalation", "partnership")]
    facts = dict.fromkeys(("run_id", "rule", "path", "commit", "why", "host"), text)
    kinds = ("run", "firing", "change", "commit", "checkpoint", text)
    journal.append(project.places, *({"kind": kind, "shown": True, **facts} for kind in kinds))
    one = Try(text, 1, text, output=text, model=text, findings=[Finding(text, text, rule=text)])
    task = Task(text, text, status="manual_mode", reason=text, notes=[text], tries=[one])
    task_files(project).save(task)
    measure(Function(lambda c: text, name=text), [Scenario("s", text, expected=1)], repetitions=1)

    with Server(tmp_path, "--rate", "0") as server:
        receipts = server.http.post("/v1/signals", content=json.dumps(sent)).json()["results"]
        assert {receipt["message"] for receipt in receipts} == {"Stored."}
        page, seen = open_page(server.url), {}
        waiting = [f"{server.url}/dashboard/runs?window={quote(text)}", page.url]
        while waiting:  # one address of each page, with each set of filters
            url = waiting.pop()
            kind = (
                urlsplit(url).path,
                *sorted(parse_qs(urlsplit(url).query).keys() & {"id", "by"}),
            )
            kind += ("%3C" in url,)
            if kind in seen:
                continue
            assert page.goto(url).status == (400 if "window=%" in url else 200), url
            assert page.locator("#own, [onclick], body script").count() == 0, url
            seen[kind] = "</title></pre>" in page.locator("body").text_content()
            waiting += page.evaluate("[...document.links].map(link => link.href)")
    shown = {path.removeprefix("/dashboard") for (path, *_), has_it in seen.items() if has_it}
    assert shown == {*SECTIONS, "/run", "/pattern", "/task", "/certificate"}


def test_a_page_on_another_origin_can_neither_read_nor_write_nor_frame(server, browser, tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    (tmp_path / "index.html").write_text(f"<iframe src='{server.url}/dashboard'></iframe>")
    attempts = """async ([url, body]) => {
        const tried = (...call) => fetch(...call).then((r) => r.text(), () => "refused");
        await tried(url + "/v1/signals", {method: "POST", mode: "no-cors", body});
        return Promise.all(["/dashboard", "/v1/insights/overview"].map((p) => tried(url + p)));
    }"""
    sent = [server.url, json.dumps(execution("foreign"))]
    with Loopback(handler) as other, browser.new_context() as context:
        page = context.new_page()
        page.goto(other.url)
        assert page.evaluate(attempts, sent) == ["refused", "refused"]
        assert page.frames[1].locator("#main").count() == 0
        assert server.http.get("/v1/runs/foreign").status_code == 404
        page.goto(server.url)  # from its own origin, the same script does both
        assert "refused" not in page.evaluate(attempts, sent)
    assert server.http.get("/v1/runs/foreign").status_code == 200


def test_a_read_token_as_the_password_opens_its_project(tmp_path, open_page):
    with Server(tmp_path, AFTERWORD_SERVER_TOKENS="shop:read:reader-of-shop") as server:
        assert server.http.get("/dashboard").status_code == 401
        page = open_page(
            server.url, http_credentials={"username": "", "password": "reader-of-shop"}
        )
        expect(page.locator(".brand")).to_have_text("afterword / shop")
        expect(page.locator("#live")).to_be_visible()
        assert page.goto(server.url + "/dashboard?project=other").status == 403
