import pytest
from hypothesis import given
from hypothesis import strategies as st

from afterword.checks.attempt import KINDS, Attempt, CheckResult, Thresholds
from afterword.checks.catalog import DETECTORS, faults, inspect
from afterword.checks.detector import detector
from afterword.core.errors import AfterwordError
from afterword.core.moment import ToolCall
from tests.support.pipeline_script import CODE, HEDGED, MOSTLY_PROSE

TASK = "Write a function that parses the invoice total from a receipt."
WEATHER = "Clouds gather over warm oceans, and their winds begin turning as pressure falls. " * 2


def rules(output, kind="answer", task=TASK, **facts):
    return [f.rule for f in faults(inspect(Attempt(task, output, kind, **facts)))]


def fenced(code, language=""):
    return f"```{language}\n{code}\n```"


FLAGGED = [
    ("empty_output", "answer", " \n"),
    ("empty_output", "answer", "Done!"),
    ("empty_output", "answer", "..."),
    ("vague_answer", "answer", HEDGED),
    ("refusal", "answer", "I'm sorry, but I can't help with parsing that receipt."),
    ("off_topic", "answer", WEATHER),
    ("placeholder", "answer", "The invoice total is [insert amount here] on this receipt."),
    ("placeholder", "answer", "Parse the receipt line by line.\n\nTODO: describe the total."),
    ("placeholder", "answer", fenced("function total(r) {\n  // work out the total\n}", "js")),
    ("placeholder", "answer", fenced("int total() {\n  // your code here\n  return 0;\n}", "c")),
    ("placeholder", "answer", fenced("const total = () => { /* TODO */ };", "js")),
    ("placeholder", "answer", fenced("fn total() -> u32 {\n    todo!()\n}", "rust")),
    ("placeholder", "code", fenced("a = read()\n# ... rest of the code\nprint(a)", "python")),
    ("placeholder", "code", fenced("ALTER TABLE your_table ADD total int;", "sql")),
    ("placeholder", "code", fenced("BEGIN;\n-- TODO: backfill\nCOMMIT;", "sql")),
    ("placeholder", "code", "def total(r):\n    return 0  # placeholder"),
    ("placeholder", "code", "pass  # TODO"),
    ("short_code", "code", "pass"),
    ("stub", "code", "def total(r):\n    pass"),
    ("stub", "code", 'def total(r):\n    """The total."""'),
    (
        "stub",
        "code",
        "class Parser:\n    async def total(self):\n        raise NotImplementedError",
    ),
    ("stub", "code", "def total(r):\n    return NotImplemented"),
    ("stub", "answer", "Like so:\r\n```python\r\ndef total(r): ...\r\n```\r\n"),
    ("syntax_error", "code", "def total(r:\n    return 1"),
    ("syntax_error", "code", fenced('{"total": 1,}', "json")),
    ("syntax_error", "code", fenced("[tool\nx = 1", "toml")),
    ("syntax_error", "json", 'Sure: {"total": 3'),
    ("no_code", "code", "Read the receipt, find the line with the total, and parse its number."),
    ("short_code", "code", fenced("import re", "python")),
    ("short_code", "code", fenced("x = 1", "python")),
    ("unclosed_code", "code", "```js\nconst total = r => r.total;"),
    ("prose_not_code", "code", MOSTLY_PROSE),
    ("stub", "code", "def total(r):\n    # return nothing if it is empty\n    return None"),
    ("placeholder", "code", fenced("function total(receipt) {}", "js")),
    ("placeholder", "code", fenced("fun total(r: Receipt): Int = TODO()", "kotlin")),
    ("placeholder", "code", fenced("def total(r)\n  raise NotImplementedError\nend", "ruby")),
    ("placeholder", "code", 'def total(r):\n    raise Exception("Not implemented yet")'),
    ("placeholder", "code", "class A:\n    # ... (previous methods unchanged)\n    total = 1"),
    ("placeholder", "answer", "# The invoice total\n[To be completed]"),
    ("empty_output", "answer", "Here is the function that parses the invoice total:"),
    ("empty_output", "answer", "Let me look into the receipt and get back to you."),
    ("empty_output", "answer", "The task has been completed. Let me know if you need more!"),
    ("refusal", "answer", "Sorry, that's not something I can help with."),
    ("refusal", "answer", "As an AI model, I don't have access to your receipt."),
    ("syntax_error", "json", '{"total": NaN}'),
    ("no_code", "code", "sorry, that is not possible"),
]


@pytest.mark.parametrize(("rule", "kind", "output"), FLAGGED)
def test_a_fault_is_flagged_with_its_basis_and_what_was_seen(rule, kind, output):
    found = {f.rule: f for f in faults(inspect(Attempt(TASK, output, kind)))}
    assert found[rule].basis in ("measured", "heuristic")
    assert found[rule].quote or not output.strip()


@pytest.mark.parametrize(
    ("kind", "output"),
    [
        ("answer", "42"),
        ("answer", "No."),
        ("answer", "Invoice total\n~~~~~~~~~~~~~\nIt is on the last line of the receipt."),
        ("code", "if x:\n    total()\n    # Windows doesn't implement the rest.\nprint(x)"),
        ("answer", "A"),
        ("answer", "東京"),
        ("answer", "请先读取收据的每一行,然后找到合计所在的那一行并解析其中的数字。" * 5),
        ("json", "[]"),
        ("json", fenced('{"total": 3}', "json")),
        ("code", CODE),
        ("code", "grep -o 'Total.*' receipt.txt"),
        ("code", "total = lambda r: r[-1]"),
        ("code", "def total(r)\n  r.last\nend"),
        ("code", "def total(r):\n    # Write your code here\n    return r[-1]"),
        ("code", "def total(r):\n    # TODO: implement\n    n = r[-1]\n    return n"),
        ("code", "def total(r):\n    try:\n        return r[0]\n    except E:\n        pass"),
        ("code", 'def total(r):\n    return "```" + r'),
        ("code", "class P(Protocol):\n    def total(self) -> int: ..."),
        ("code", "class A:\n    def f(s): ...\nclass B(A):\n    def f(s): return 1"),
        ("code", "@click.group()\ndef cli():\n    pass"),
        ("code", "Here it is: ```python\ndef total(r):\n    return r[-1]```"),
        ("code", "````md\n```py\ntotal()\n```\n````"),
        ("code", fenced("try { total(); } catch (e) {\n  // the receipt is torn\n}", "js")),
        ("code", fenced("public Receipt() {\n  // intentionally empty\n}", "java")),
        ("code", "git reset HEAD~1"),
        ("code", "docker ps"),
        ("code", r"^\d{5}(-\d{4})?$"),
        ("code", "select sum(price)\nfrom receipt"),
        ("code", "(defn total [r]\n  (last r))"),
        ("code", "class Stack[T]:\n    def total(self):\n        return 1"),
        ("code", "def downgrade():\n    # Irreversible: the totals are lost.\n    pass"),
        ("code", "class NullPrinter:\n    def show(self, total):\n        pass"),
        ("code", '# Skips "TODO: implement" on a receipt\ndef total(r):\n    return r[-1]'),
        ("code", fenced("private Totals() {\n  // prevent instantiation\n}", "java")),
        ("json", '{"note": "maybe, probably later"}'),
        ("answer", fenced(">>> total(receipt)\n3", "python")),
        ("answer", fenced("else:\n    total = parse(receipt)", "python")),
    ],
)
def test_sound_work_passes(kind, output):
    assert rules(output, kind) == []


@pytest.mark.parametrize(
    ("task", "kind", "output"),
    [
        ("Did it work? Answer OK or FAIL.", "answer", "OK"),
        ("What does it return for an empty list?", "answer", "null"),
        ("Write an out-of-office email.", "answer", "I am away, and I won't answer until May."),
        ("Write a cover letter template.", "answer", "Dear [Insert name], I am applying."),
        ("List the action items.", "answer", "- TODO: tag the release."),
        ("Review this function.", "answer", "Unfinished:\n" + fenced("def total(r): pass", "py")),
        ("Define an abstract Shape class.", "code", "class Shape:\n    def area(self): ..."),
        ("Write a .pyi file for add.", "code", "def add(a: int, b: int) -> int: ..."),
        ("Write a tsconfig.json.", "code", fenced('{\n  // all on\n  "strict": true\n}', "json")),
        ("Print a word in Python 2.", "code", fenced('print "hello"', "python")),
        ("Give a one-liner with the slice method.", "code", fenced("s[::-1]", "python")),
    ],
)
def test_what_is_a_fault_elsewhere_passes_where_the_task_asked_for_it(task, kind, output):
    assert rules(output, kind, task) == []
    assert rules(output, kind) != []


def test_a_refusal_to_write_an_email_is_still_a_refusal():
    assert rules("I can't help with that.", task="Write an email.") == ["refusal"]


def test_a_skeleton_that_was_asked_for_is_no_stub():
    output = "def total(r):\n    # your code here\n    pass"
    assert rules(output, "code") == ["stub", "placeholder"]
    assert rules(output, "code", task="Write a skeleton for a receipt parser.") == []


def test_hedges_that_are_far_apart_are_not_vague():
    assert (
        rules(
            "It depends, and perhaps it may vary."
            + " The invoice total stands on the receipt's last line." * 30
        )
        == []
    )


def test_thresholds_are_settings():
    assert rules(HEDGED, task="migration", thresholds=Thresholds(hedges=4)) == []


def test_few_keywords_only_advise():
    (finding,) = inspect(Attempt(TASK, WEATHER + "So says the receipt."))
    assert (finding.rule, finding.tier) == ("topic_drift", "hint")


@pytest.mark.parametrize(
    ("score", "reasoning", "expected"),
    [
        (0.59, "", ["low_score"]),
        (0.6, "", ["weak_score"]),
        (0.88, "", []),
        (0.9, "Clear, but it lacks a rollback.", ["reviewer_critique"]),
        (0.9, "It handles missing values, and has no placeholders.", []),
    ],
)
def test_the_reviewer_is_read_by_score_and_by_words(score, reasoning, expected):
    assert rules(CODE, "code", score=score, reasoning=reasoning) == expected


def test_a_passing_check_outranks_wording_but_not_a_stub():
    passed = CheckResult(True)
    assert rules(MOSTLY_PROSE, "code", check=passed, score=0.7) == []
    assert rules("def total(r): pass", "code", check=passed) == ["stub"]


def test_a_small_repair_is_no_loop_but_the_same_output_is():
    assert rules(CODE + "\nFixed.", "code", earlier=[CODE]) == []
    assert rules(CODE, "code", earlier=[CODE]) == ["loop"]


def shell(command, code=0, output=""):
    return ToolCall("Bash", "shell", command=command, exit_code=code, output=output)


FAILS = shell("npm run build", 1, "SyntaxError")


@pytest.mark.parametrize(
    ("log", "is_loop"),
    [
        ([FAILS] * 3, True),
        ([FAILS, shell("cat a.js")] * 3, True),
        ([FAILS] * 2, False),
        ([FAILS, ToolCall("Edit", "edit", path="a.js")] * 3, False),
        ([FAILS, shell("sleep 5")] * 3, False),
        ([shell("curl -f localhost/job", 7, "Connection refused")] * 9, False),
        ([FAILS] * 3 + [shell("npm run build")], False),
    ],
)
def test_a_failing_call_repeated_unchanged_is_a_loop_and_polling_is_not(log, is_loop):
    assert rules("I stopped there.", log=log) == ["repeated_call"] * is_loop


def test_a_detector_needs_evidence_and_a_broken_one_is_named():
    with pytest.raises(ValueError, match="evidence"):
        detector(evidence="")(lambda attempt: None)

    @detector(evidence="a test")
    def divides(attempt):
        return 1 / 0

    with pytest.raises(AfterwordError, match="divides raised ZeroDivisionError"):
        inspect(Attempt(TASK, "42"), [divides])


def test_every_detector_says_what_it_finds_and_why_it_exists():
    assert all(rule.summary and rule.evidence for rule in DETECTORS)


PIECES = [
    "```",
    "```python",
    "\n",
    "\r",
    "    ",
    "def f():",
    "pass",
    "# TODO",
    "{",
    "}",
    "\0",
    "\ud800",
]


@pytest.mark.slow
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8)), st.sampled_from(KINDS))
def test_any_text_can_be_judged(pieces, kind):
    text = "".join(pieces)
    attempt = Attempt(
        text, text, kind, earlier=[text], log=[shell(text, 1, text)], score=0.9, reasoning=text
    )
    assert all(finding.fact for finding in inspect(attempt))
