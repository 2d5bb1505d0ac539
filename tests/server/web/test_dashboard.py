import html
import re
import sys

import pytest
import sqlalchemy as sa
from fastapi.testclient import TestClient

from afterword.core import journal
from afterword.server import hosting
from afterword.server.insights.report import REPORTS
from afterword.server.web.app import create_app
from afterword.server.web.config import ServerConfig
from tests.support import team
from tests.support.notes import PROXY, report
from tests.support.signals import execution, outcome
from tests.support.trials import HELPED, troubled, write_book

SECTIONS = ["", "/trust", "/patterns", "/skills", "/escalations", "/runs", "/rules"]


@pytest.fixture
def client(repo):
    app = create_app(ServerConfig(str(repo.path), rate=0))
    app.state.hosting = hosting.Hosting(app.state.hosting.own, collect_every=0)
    yield TestClient(app, base_url="http://localhost")
    app.state.hosting.own.close()


def text_of(reply):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.raise_for_status().text)).split())


def test_each_count_leads_to_as_many_runs(client, repo):
    team.play(repo.path, 60)
    counted = re.compile(r'href="(/dashboard/runs[^"]*)"(?:><b>| title="|>\s*<title>|>)(\d+)[< ]')
    links = set()
    for path in SECTIONS:
        page = client.get(f"/dashboard{path}?window=14d").raise_for_status().text
        links |= set(counted.findall(re.sub(r'title="95%[^"]*"', 'class=""', page)))
    assert len(links) > 40
    for link, number in sorted(links)[::3]:
        assert f"<h1>{number} run" in client.get(html.unescape(link)).text, link


def test_its_patterns_are_those_of_the_command_line(client, cli, repo):
    team.play(repo.path)
    listed = cli("patterns", "list", "--window", "7d", "--json").data
    page = client.get("/dashboard/patterns?window=7d").text
    assert re.findall(r"/pattern\?[^\"]*id=(p-\w+)", page) == [pattern["id"] for pattern in listed]
    cli("patterns", "dismiss", listed[0]["id"])
    assert listed[0]["summary"] not in text_of(client.get("/dashboard?window=7d"))
    assert listed[0]["summary"] in text_of(client.get("/dashboard/patterns?state=wont-fix"))


def test_a_pattern_under_way_stays_after_its_runs_leave_the_window(client, cli):
    report(*PROXY, days_ago=3, skill=None)
    cli("patterns", "propose")
    assert re.search(
        r"Under way in-progress [^·]*proxy", text_of(client.get("/dashboard?window=1h"))
    )


def test_a_merged_lesson_shows_whether_its_trouble_came_back(client, cli, repo):
    report(*PROXY, days_ago=3, skill=None)
    [pattern] = cli("patterns", "list", "--json").data
    cli("patterns", "propose")
    repo.git("merge", "--no-ff", "-m", "Merge the lesson", f"afterword/{pattern['id']}")
    cli("review")
    assert "Reported before 100% " in text_of(client.get(f"/dashboard/pattern?id={pattern['id']}"))
    report(*PROXY, days_ago=-0.01, skill=None)
    cli("review")
    assert "Needs attention reopened" in text_of(client.get("/dashboard"))


def test_a_drift_needs_attention_and_a_rule_leads_to_its_violations(client, repo):
    for number in range(80):
        run_id, ago = f"r{number}", (80 - number) / 10
        sent = [execution(run_id, 5, days_ago=ago), outcome(run_id, 5 if number < 40 else 1)]
        client.post("/v1/signals", json=sent)
    told = {"rule": "stale_checkout", "arm": "told"}
    records = [("due", "r1"), ("due", "r2"), ("violation", "r2")]
    places = client.app.state.hosting.own.places
    journal.append(places, *({"kind": kind, "run_id": run, **told} for kind, run in records))
    assert "drift Calibration changed" in text_of(client.get("/dashboard"))
    assert re.search("stale_checkout .* 1 of 2", text_of(client.get("/dashboard/rules")))
    violating = client.get("/dashboard/runs?violated=stale_checkout").text
    assert re.findall(r"/run\?id=(\w+)", violating) == ["r2"]


def test_an_old_observation_shows_with_its_place(client):
    seen = {"kind": "observation", "field": "correction", "basis": "heuristic", "at": 1e9}
    seen |= {"text": "No, use uv, not pip.", "where": "log.jsonl:57"}
    places = client.app.state.hosting.own.places
    journal.append(places, *(seen | {"run_id": name, "key": name} for name in "abc"))
    name = re.search(r"id=(p-\w+)", client.get("/dashboard").text)[1]
    assert "observed in 3 runs" in text_of(client.get("/dashboard/patterns"))
    page = text_of(client.get(f"/dashboard/pattern?id={name}"))
    assert "log.jsonl:57" in page
    assert "<h1>3 runs" in client.get(f"/dashboard/runs?pattern={name}").text


@pytest.mark.skipif(sys.platform == "win32", reason="the agent is POSIX shell")
def test_a_real_trials_verdict_and_its_certificate_show_the_same_rates(client, repo, cli, tmp_path):
    name = troubled(repo, cli)
    book = write_book(tmp_path / "book.jsonl", [{"check": "exit 125"}, *[{}] * 7])
    assert cli("patterns", "trial", name, "--book", book, "--agent", HELPED).status == 0
    counts = "0 of 7 before, 7 of 7 after"
    assert f"Helped in a trial: {counts}" in text_of(client.get("/dashboard/patterns"))
    page = text_of(client.get(f"/dashboard/pattern?id={name}"))
    assert f"helped {counts}; difference +100% [+18%, +100%]" in page
    listed = text_of(client.get("/dashboard/certificates"))
    assert re.findall(r"after (\d+%) \[.*?\] (\d+)", listed) == [("100%", "7")]


def test_an_empty_page_says_what_to_do(client):
    for path in SECTIONS:
        assert "afterword init" in text_of(client.get(f"/dashboard{path}")), path
    assert "afterword supervise run" in text_of(client.get("/dashboard/tasks"))
    assert "afterword measure run" in text_of(client.get("/dashboard/certificates"))
    report("An old note", days_ago=200)
    assert re.search("No runs in .* Look at all time", text_of(client.get("/dashboard")))
    assert "Runs 1 " in text_of(client.get("/dashboard?window=all"))


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("?window=soon", 400, "is not a window"),
        ("/runs?claim=9", 400, "claim is one of"),
        ("/runs?from=yesterday", 400, "ISO 8601"),
        ("/runs?project=..", 400, "name is up to 64"),
        ("/run?id=none", 404, "No run has the id"),
        ("/pattern?id=p-0", 404, "Look at all time"),
        ("/task?id=../x", 404, "No task has the id"),
        ("/certificate?id=../../x", 404, "has no certificate"),
        ("/nowhere", 404, "Not Found"),
    ],
)
def test_a_bad_address_gets_a_page_that_names_the_cause(client, path, status, cause):
    reply = client.get("/dashboard" + path)
    assert reply.status_code == status and cause in reply.text and "<nav" in reply.text


def test_a_damaged_measurement_is_named_beside_the_others(client, cli, repo):
    cli("measure", "run", "--example", "adder")
    (repo.path / ".afterword/measurements/cut.json").write_text("{")
    page = client.get("/dashboard/certificates")
    assert "cut.json is not a measurement" in page.text
    link = html.unescape(re.search(r'href="(/dashboard/certificate\?[^"]*)"', page.text)[1])
    assert "afterword certificate" in text_of(client.get(link))


def test_a_large_store_does_not_make_a_page_wait_for_grouping(client, monkeypatch):
    monkeypatch.setattr(hosting, "FEW_ROWS", 2)
    report(*PROXY)
    assert "4 new wordings not grouped yet" in text_of(client.get("/dashboard/patterns"))
    assert any("4 runs" in text_of(client.get("/dashboard/patterns")) for _ in range(2000))


def test_no_page_or_report_does_more_work_for_a_longer_history(client, repo, monkeypatch):
    """The work is counted in instructions of SQLite's own machine, so nothing is timed."""
    team.play(repo.path, 60)
    store, steps = client.app.state.hosting.own.store, []
    sa.event.listen(
        store.engine,
        "checkout",
        lambda connection, *_: connection.set_progress_handler(lambda: steps.append(1), 100),
    )
    paths = [f"/dashboard{path}?window=7d" for path in SECTIONS]
    paths += [f"/dashboard/run?id={team.TRACED}", *(f"/v1/insights/{name}" for name in REPORTS)]

    def work(path):
        steps.clear()
        client.get(path).raise_for_status()
        return len(steps)

    work(paths[0])  # what reads all history is done now, and not again while the store is large
    monkeypatch.setattr(hosting, "FEW_ROWS", 10)
    before = {path: work(path) for path in paths}
    with store.write() as connection:
        team.add_history(connection, 20_000)
    assert [path for path in paths if work(path) > before[path] + 20] == []
    assert work("/dashboard/runs?window=all") > 1000
