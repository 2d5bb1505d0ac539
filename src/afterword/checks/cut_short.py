"""The reply stops before the work does, although no finish reason says so."""

import re

from afterword.checks.attempt import Attempt
from afterword.checks.detector import detector
from afterword.checks.fences import line_at
from afterword.checks.placeholder import may_have_gaps
from afterword.core.finding import Finding

FEWEST_GIVEN_LINES = 5

# A line that stands apart from the text: in brackets, a comment or italics, or with an ellipsis.
_ASIDE = re.compile(
    r"^[ \t]*+(?:[-*#>] |// )?+((?:[\[(<{*_]|\.\.\.|…)[^\n]{3,160}(?:[\])>}*_]|\.\.\.|…)\.?"
    r"|(?:\.\.\.|…)[^\n]{3,160})[ \t]*+$",
    re.M,
)
_THE_REST = r"\b(?:rest|remainder|remaining|other|existing|previous|original|everything else|more)"
_AS_IT_WAS = (
    r"\b(?:unchanged|(?:the )?same|as (?:before|above|is|it was|they were)|omitted|not shown"
    r"|untouched|unmodified|(?:go|goes) here|continues?|follows?)\b"
)
_LEAVES_OUT = re.compile(
    rf"(?i){_THE_REST}\b.{{0,80}}{_AS_IT_WAS}|\b(?:rest|remainder) of\b|\bfor brevity\b"
    rf"|^\W*+(?:\w++ )?(?:truncated|omitted|unchanged|snip|continued|to be continued)\W*+$"
    rf"|(?:\.\.\.|…) ?(?:and )?(?:\d++ )?{_THE_REST}\b|\bcontinued in\b|\bsame as (?:before|above)"
)
_SAYS_SO = re.compile(rf"(?im)^(?:the |all )?{_THE_REST}\b[^\n]{{0,60}}{_AS_IT_WAS}\.?$")
_OFFERS_THE_REST = re.compile(
    r"(?i)(?:shall i|should i|want me to|like me to) (?:continue|go on|keep going)\b[^\n]{0,80}\Z"
)
_WANTS_IT_WHOLE = re.compile(
    r"(?i)\b(?:return|give|output|print|show|send|reply with)\b[^.\n]{0,20}"
    r"\b(?:whole|entire|full|complete)\b"
)
_MAY_SHRINK = re.compile(
    r"(?i)short|summar|condens|remov|delet|drop|translat|simplif|trim|only|re(?:writ|factor)"
)
_WANTS_A_PART = re.compile(r"(?i)\b(?:diff|excerpt|snippet|only the|just the|summar\w++)\b")
_MID_SENTENCE = re.compile(
    r"(?:\b[\w']++,? ){5}(?:the|an?|and|or|but|of|to|with|because|that|which|your|its|their|is|are"
    r"|\w++,)\Z"
)


@detector(evidence="https://github.com/anthropics/claude-code/issues/1878")
def cut_short(attempt: Attempt) -> Finding | None:
    """Part of the text is left out, or it breaks off in mid-sentence."""
    if attempt.cut_off or attempt.kind == "json" or may_have_gaps(attempt):
        return None
    remedy = "Give the whole result, with nothing left out."
    if marker := _marker(attempt):
        return Finding("A note stands in place of part of the result.", remedy, quote=marker)
    given, kept = _given_lines(attempt)
    if given >= FEWEST_GIVEN_LINES and kept < given / 2:
        fact = f"The whole text was asked for, and the output has {kept} of its {given} lines."
        return Finding(fact, remedy)
    end = attempt.output.rstrip()[-200:]
    if attempt.prose.rstrip().endswith(end[-20:]) and (
        _MID_SENTENCE.search(end) or _OFFERS_THE_REST.search(end)
    ):
        return Finding("The output breaks off.", remedy, quote=line_at(end, len(end) - 1))
    return None


def _marker(attempt: Attempt) -> str:
    ask = attempt.task[:2000].partition("\n\n")[0]
    is_whole = _WANTS_IT_WHOLE.search(ask)
    if _WANTS_A_PART.search(ask) and not is_whole:
        return ""
    # Comments in code are the placeholder detector's, unless the whole file was asked for.
    text = attempt.output if is_whole else attempt.prose
    markers = [aside[1] for aside in _ASIDE.finditer(text) if _LEAVES_OUT.search(aside[1])]
    if is_whole and len(attempt.output) < len(attempt.task) - len(ask):
        markers += [line[0] for line in _SAYS_SO.finditer(text)]
    return next((marker for marker in markers[:20] if marker not in attempt.task), "")


def _given_lines(attempt: Attempt) -> tuple[int, int]:
    """The lines of a text that was to come back whole, and those that a short output kept."""
    ask, _, text = attempt.task.partition("\n\n")
    if not _WANTS_IT_WHOLE.search(ask) or _MAY_SHRINK.search(ask):
        return 0, 0
    if len(attempt.output) > len(text) / 2 or not re.search(r"\b(?:file|document|list)\b", ask):
        return 0, 0
    given = {line.strip() for line in text.splitlines()} - {""}
    return len(given), len(given & {line.strip() for line in attempt.output.splitlines()})
