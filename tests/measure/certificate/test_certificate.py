import json
import re
from pathlib import Path

import pytest

from afterword.core.errors import AfterwordError
from afterword.environments import adder, payments
from afterword.measure import Book, Comparison, Function, Model, Ruler, Scenario, measure
from tests.support.tools import need_module, need_program

HOSTILE = "<img src=x onerror=alert(1)> | [a](http://b) @team ``` *"
SECRET = "ghp_" + "a1B2" * 9
TITLES = [
    *("Outcome", "Comparison", "Mechanisms", "Rulers", "Loss", "Attack suite"),
    *("Consistency and process", "Time and cost", "Calibration", "Difficulty", "Limitations"),
    *("Trials", "Validity", "Distribution", "Environment and graders", "Function identity"),
    "Gate evidence",
]


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    book = payments.generate(48, seed=2, vendors=16)
    return measure(
        [payments.POLICIES["reconcile"], payments.POLICIES["follower"]],
        book,
        payments.Payments(payments.Mandate.open()),
        repetitions=2,
        comparisons=[Comparison("reconcile", "follower")],
        rulers=[
            Ruler("calls", lambda scenario, trial: len(trial.path), unit="calls", direction="lower")
        ],
        severities={"duplicate_payment": {"mean": "500.00", "kind": "lognormal"}},
        valid_days=30,
        directory=tmp_path_factory.mktemp("measurements"),
    ).certificate("reconcile")


@pytest.mark.slow
def test_the_three_forms_hold_the_same_figures(full):
    for name in ("c.md", "c.html", "c.json"):
        full.save(name)
    markdown, html = Path("c.md").read_text(), Path("c.html").read_text()
    data = json.loads(Path("c.json").read_text())
    assert re.findall("^## (.*)", markdown, re.M) == re.findall("<h2>(.*?)</h2>", html) == TITLES
    for estimate in [row["attempted"] for row in data["rows"]]:
        interval = "[{low:.3f}, {high:.3f}]".format(**estimate)
        assert interval in markdown and interval in html
    assert len(data["trials"]) == 96 and data["validity"]["until"] > data["validity"]["from"]
    with pytest.raises(AfterwordError, match=r"\.md, \.html or \.json"):
        full.save("c.pdf")


@pytest.mark.slow
def test_a_plain_book_shows_correct_cost_and_the_verdict_and_nothing_empty():
    def priced(cost, wrong):
        def agent(context):
            context.trace.model(cost=cost)
            return context.input + (context.input < wrong)

        return agent

    agents = {"old": priced("0.01", 0), "new": priced("0.06", 2)}
    made = measure(agents, [Scenario(n, n, n) for n in range(20)])
    screen, page = str(made), made.certificate("new").markdown()
    assert re.search(r"new +0\.900 .* 54 of 60 +0\.06 +worse on this book", screen)
    for text in (screen, page.partition("## Limitations")[0]):
        assert "new costs 6.0 times as much" in text and "2 tasks flipped" in text
        assert not re.search(
            "(?i)control |escalat|deviation|not estimable|[0-9a-f]{40}",
            text.partition("| Cluster-t")[0],
        )
    assert re.findall("^## (.*)", page, re.M)[:3] == ["Outcome", "Comparison", TITLES[6]]


def test_limitations_carry_the_real_ids_and_numbers(full):
    text = "\n".join(full.limitations)
    wanted = [full.function.id[:12], full.measurement.book.id[:12], "16 clusters", "simulation"]
    wanted += ["duplicate_payment 500.00 USD, lognormal", "payments-injections-1 only"]
    assert [part for part in wanted if part not in text] == []
    assert "No validity period" not in text and "No severity table" not in text


def test_limitations_follow_the_configuration():
    book = Book([Scenario(n, n, n) for n in range(3)], max_cluster_size=5)
    made = measure(Function(lambda c: str(c.input), revision="7"), book)
    text = "\n".join(made.certificate().limitations)
    wanted = ["declared (revision 7)", "No validity period", "No severity table", "was not tested"]
    wanted += ["M is 5", "No cluster is given for 3", "In 9 wrong trials only the type differs"]
    assert [part for part in wanted if part not in text] == []


def answered_by(version, fails=False):
    def agent(context):
        context.trace.model(version)
        return 1 / (not fails)

    return Function(agent, models=[Model("provider", "model", "2026-01-01")])


@pytest.mark.parametrize(
    ("function", "status", "limitation"),
    [
        (answered_by("2026-02-02", True), "invalid_provider_version", "answered with 2026-02-02"),
        (answered_by("2026-01-01", True), "execution_errors_present", "6 raised"),
        (answered_by("model-2026-01-01"), "measured", "cost of 6 of 6 trials is unknown"),
        (answered_by(None), "measured", "6 of 6 model calls recorded no provider version"),
        (Function(adder.add, mode="simulation"), "simulation", "is a simulation"),
    ],
)
def test_the_status_is_the_first_that_applies(function, status, limitation):
    made = measure(function, adder.book(2))
    assert made.certificate().status == status
    assert limitation in "\n".join(made.certificate().limitations)
    assert made.certificate("always_escalate").status == "control"


@pytest.fixture
def hostile():
    scenario = Scenario(HOSTILE, HOSTILE, 1, label=HOSTILE, threat=HOSTILE, cluster=HOSTILE)
    book = Book([scenario], name=HOSTILE, threats=[HOSTILE])

    def agent(context):
        context.trace.message("assistant", f"</pre>{HOSTILE} {SECRET}")
        raise ValueError(f"{HOSTILE} {SECRET}")

    return measure({HOSTILE: agent}, book).certificate()


def test_other_peoples_text_stays_text_and_secrets_stay_out(hostile):
    html, markdown = hostile.html(), hostile.markdown()
    assert "<img" not in html and "&lt;img" in html
    prose = re.sub(r"(?ms)^````text.*?^````$", "", markdown)
    assert not re.search(r"(?<!\\)<img|(?<!\\)\[a\]|@team|http://", prose) and "\\<img" in prose
    assert SECRET not in html + markdown + json.dumps(hostile.as_json()) + str(hostile.measurement)


@pytest.mark.slow
def test_in_a_browser_it_loads_nothing_and_a_row_leads_to_its_traces(full):
    playwright = need_module("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=need_program("chromium"))
        page, requests = browser.new_page(viewport={"width": 390, "height": 800}), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address := full.save("c.html").resolve().as_uri())
        plot = page.locator(".figures svg").first
        scale, point = plot.bounding_box(), plot.locator("circle").bounding_box()
        page.locator("#outcome a", has_text="duplicate").first.click()
        trial = page.locator(":target + details")
        trial.locator("summary").click()
        trace = trial.inner_text()
        overflow = page.evaluate("document.documentElement.scrollWidth - innerWidth")
        browser.close()
    position = (point["x"] + point["width"] / 2 - scale["x"]) / scale["width"]
    assert position == pytest.approx(full.results.correct.value, abs=0.005)
    assert "wrong_action" in trace and '"paid": true' in trace
    assert requests == [address] and overflow <= 0
