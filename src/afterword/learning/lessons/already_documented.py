"""Whether a file already gives a piece of advice, in the same commands or nearly the same words.

It errs towards no, since a yes withholds a lesson. Advice that is given in other words is for a
writer to notice: its prompt has the instructions.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from afterword.core.text import printable
from afterword.learning.lessons.lesson import Lesson
from afterword.learning.patterns.vocabulary import FRAMING, STOP_WORDS, stem, stems, words
from afterword.skills.passages import Passage

MIN_TERMS = 3

_SPAN = re.compile(r"`([^`]++)`")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s++")
_NEGATION = re.compile(r"(?i)\b(?:not|never|no|avoid|without)\b|n['’]t\b")


@dataclass(frozen=True, slots=True)
class Written:
    """`unread_by` names the agents in use that are not sent this file.

    `runs_since` counts the runs that had the trouble after the line was written.
    """

    path: str
    line: int
    text: str
    unread_by: tuple[str, ...] = ()
    runs_since: int = 0

    @property
    def sentence(self) -> str:
        path = printable(self.path)
        said = f'{path}:{self.line} already says: "{printable(self.text, 240)}"'
        if self.unread_by:
            return f"{said} But {path} is not read by {' or '.join(self.unread_by)}."
        if not self.runs_since:
            return f"{said} No run has had the trouble since that was written."
        return f"{said} Saying it twice is unlikely to help; make that line plainer, or enforce it."


def find_written(
    advice: str | None, trouble: str, among: Sequence[Passage], own_id: str
) -> Written | None:
    """The first passage that gives the advice or, where there is none, that tells the trouble."""
    subject = stems(trouble) - FRAMING - {"must"}
    for passage in among:
        parts = sentences(passage.text)
        if advice:
            is_said = any(gives(text, advice) for text in (*parts, passage.text))
        else:
            is_said = len(subject) >= MIN_TERMS and any(subject <= stems(s) for s in parts)
        # Another lesson may give the same remedy for another trouble.
        if is_said and (lesson := Lesson.from_line(passage.source)):
            is_said = lesson.id != own_id and 2 * len(subject & stems(lesson.text)) >= len(subject)
        if is_said:
            return Written(passage.path, passage.line, passage.text)
    return None


def gives(sentence: str, advice: str) -> bool:
    """It has the advice's commands, or else its terms in their order, and forbids as much."""
    if is_negated(sentence) != is_negated(advice):
        return False
    spans = _SPAN.findall(advice)
    if any(" " in span for span in spans) and not is_negated(advice):
        return all(has_command(sentence, span) for span in spans)
    wanted, said = list(_terms(advice)), list(_terms(sentence))
    is_mostly_that = len(wanted) >= MIN_TERMS and len(said) <= 3 * len(wanted)
    rest = iter(said)
    return wanted == said or (is_mostly_that and all(term in rest for term in wanted))


def has_command(text: str, command: str) -> bool:
    """`npm run test:unit` does not have `npm run test`."""
    spaced = r"\s+".join(map(re.escape, command.split()))
    return re.search(rf"(?<![\w/.-]){spaced}(?![\w/-]|[.:]\w)", text) is not None


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def is_negated(text: str) -> bool:
    return _NEGATION.search(text) is not None


def _terms(text: str) -> Iterator[str]:
    return (stem(word) for word in words(text) if word not in STOP_WORDS)
