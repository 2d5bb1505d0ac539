"""What observations mean for a pattern: how many runs it takes, and how its lesson reads."""

import re
from collections import Counter

from afterword.checks.observing.observation import (
    CORRECTION,
    FALSE_CLAIM,
    FIXED_COMMAND,
    REFUSED_CALL,
    REMEMBER,
    SAID,
    WORKED,
)
from afterword.core.sanitize import Place, neutralise
from afterword.core.text import count
from afterword.core.vocabulary import as_sentence, stems
from afterword.learning.patterns.model import Dimension, Pattern

# In order of precedence: each brings more of its own remedy than the next.
OBSERVED = {
    REMEMBER: Dimension(1, "pull_request"),
    FIXED_COMMAND: Dimension(3, "pull_request"),
    CORRECTION: Dimension(3, "pull_request"),
    REFUSED_CALL: Dimension(3, "pull_request"),
    FALSE_CLAIM: Dimension(3, "pull_request"),
}
MAX_LESSON = 520

_LEAD_IN = re.compile(
    r"(?i)(?:(?:no+|nope|nah|wait|hold on|hmm+|ugh|hey|oh|ok|okay|again|actually|wrong|stop"
    r"|(?:as |like )?i (?:already |just )?(?:told you|said)(?: before| already)?"
    r"|that['’]s (?:wrong|not right))\s?[,.:;!—–-]{1,3}\s{0,3}|please |no (?=use |don)){1,5}"
)
_CLAIMING = re.compile(
    r"(?i)\b(?:claim(?:s|ed|ing)?|lied?|lying|falsely|prematurely"
    r"|(?:i|you|agent) (?:had |just |wrongly )?(?:said|say|told|reported|declared))\b"
)
# How a person corrects, whatever the correction is about.
_MANNER = stems(
    """actually again already always ask asked bad broke correct forgot get go hmm incorrect instead
    keep kept know like make many mean meant mistake misunderstood missed nah need nope now oh ok
    okay please project rather really remember repo revert right said say stop supposed tell thing
    think time told try ugh undo use used uses using wait want wanted way wrong yet here true dont
    back put do doing done last change"""
)


def gist(words: str) -> str:
    """A person's correction, less the "no," that it starts with."""
    lead = _LEAD_IN.match(words)
    rest = words[lead.end() :] if lead else words
    is_word = rest.partition(" ")[0].lower() in ("use", "don't", "do", "never", "always", "we")
    return (rest[0].upper() + rest[1:] if is_word else rest) or words


def subject(words: str) -> set[str]:
    """What a correction is about. "That's wrong" is about nothing that could be taught."""
    return stems(words) - _MANNER


def tells_of_claim(words: str, observed: str) -> bool:
    """Whether words near an `observed` false claim tell of it, and not just of tests or files."""
    return bool(_CLAIMING.search(words)) or subject(words) <= subject(observed)


def advice(pattern: Pattern) -> str | None:
    """Just the thing to do, if the pattern's observations tell it."""
    field, text = _telling(pattern)
    if field == FIXED_COMMAND:
        return text.rpartition(WORKED)[2]
    if field == REFUSED_CALL:
        refused, _, reason = text.partition(SAID)
        return reason or f"Ask before {refused.removeprefix('The person refused ')}"
    if field == FALSE_CLAIM:
        if "changed a file" in text:
            return "Check that a change was made before reporting it."
        return "Run the tests after the last edit, and report what they show."
    return gist(text) if field else None


def place_of(pattern: Pattern) -> Place:
    return "skill" if any(pattern.skills) else "instructions"


def lesson_text(pattern: Pattern) -> str | None:
    """The lesson's finished words, or None if no observation words it."""
    field, text = _telling(pattern)
    if not field:
        return None
    if field == FALSE_CLAIM:
        text = f"{text.partition(', but ')[0]}, and the log contradicted it. {advice(pattern)}"
    elif field == REFUSED_CALL and SAID not in text:
        text += " Ask before doing that."
    elif field in (CORRECTION, REMEMBER):
        text = gist(text)
    text = as_sentence(neutralise(text, MAX_LESSON, place_of(pattern)))
    if field == REMEMBER:
        return text
    how = "observed in" if pattern.is_observed else "reported by"
    return f"Unproven, {how} {count(len(pattern.runs), 'run')}: {text}"


def _telling(pattern: Pattern) -> tuple[str, str]:
    """The field and text of the observation that words the lesson."""
    for field in OBSERVED:
        texts = [item.text for item in pattern.evidence if item.field == field]
        if texts and field in (pattern.field, REMEMBER, FIXED_COMMAND):
            return field, _best(field, texts, pattern.summary)
    return "", ""


def _best(field: str, texts: list[str], summary: str) -> str:
    if field == FIXED_COMMAND:  # the way that worked most often, in its plainest form
        remedies = {text: text.rpartition(WORKED)[2].strip("`.").split() for text in texts}
        ways = Counter(tuple(remedies[text][:2]) for text in texts)
        return min(texts, key=lambda text: (-ways[tuple(remedies[text][:2])], len(text), text))
    if field == REFUSED_CALL:
        texts = [text for text in texts if SAID in text] or texts
    return summary if summary in texts else texts[-1]
