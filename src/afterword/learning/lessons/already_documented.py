"""Whether a file already gives a piece of advice. The cue words are English.

This compares terms and their stance, not embeddings: the model puts "Use pip, not uv" nearer to
"Use uv, not pip" than any true rewording. It errs towards no, since a yes withholds a lesson.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from afterword.core.errors import AfterwordError
from afterword.core.text import printable
from afterword.core.vocabulary import FRAMING, stems
from afterword.learning.lessons.lesson import Lesson
from afterword.skills.document import Document
from afterword.skills.readers import without_comments

MAX_PASSAGE = 2_000
MIN_TROUBLE_TERMS = 3
# A term is prescribed by a word such as "use" at most this many words before it.
NEAR = 3

_SPAN = re.compile(r"`([^`]++)`")
_TOKEN = re.compile(r"`[^`]++`|[\w$@/.~=:+'’-]++|[,;!?()—]")
_ITEM = re.compile(r"\s*+(?:[-*+]\s|\d{1,3}[.)]\s|#{1,6}\s|\|)")
_INTERJECTION = re.compile(r"(?i)\W*+(?:no|nope|stop|wait|wrong)\s*+(?:[,.!:—]|- |(?=use\b))")
_BAN = re.compile(r"(?i)\b(?:never|not|don['’]?ts?|avoid|forbidden)\b")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s++")
_EXACT = re.compile(r"[\d$@/.~=:_]|^-")
_NEGATIONS = frozenset(
    {"not", "never", "no", "avoid", "stop", "dont", "cannot", "without", "instead", "rather"}
)
_VERDICTS = frozenset({"forbidden", "banned", "prohibited", "deprecated"})
_AUXILIARIES = frozenset({"is", "are", "must", "should", "may", "does", "will"})
_DIRECTIVES = frozenset({"use", "uses", "prefer", "always", "only", "with", "via", "through", "is"})
_FILLER = stems(
    """actually already always code directly either ever everything first forget hand here keep
    instead just let like make manually must need now please prefer project ran rather remember
    repo repository run running sure told use used uses using want way we ll called did"""
)
_SYNONYMS = {
    word: group.split()[0]
    for group in (
        "edit modify modified modifying change changing touch editing edits",
        "remove delete deleting removing removed deleted",
        "add write adding writing added wrote",
        "migrate migration migrations migrated migrating",
        "lint linter linting linters",
        "commit committing committed commits",
        "indent indentation indenting",
        "deploy deployment deployments",
        "package packages dependency dependencies deps",
        "folder directory directories dir",
        "repeat restate restates",
        "database db",
    )
    for word in group.split()
}
_HARMLESS_FLAGS = frozenset({"-q", "-v", "-vv", "--quiet", "--verbose", "2>&1"})


@dataclass(frozen=True, slots=True)
class Written:
    """`unread_by` names the agents in use that are not sent this file."""

    path: str
    line: int
    text: str
    unread_by: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        path = printable(self.path)
        said = f'{path}:{self.line} already says: "{printable(self.text, 240)}"'
        if self.unread_by:
            return f"{said} But {path} is not read by {' or '.join(self.unread_by)}."
        return f"{said} Saying it twice is unlikely to help; make that line plainer, or enforce it."


@dataclass(frozen=True, slots=True)
class Stance:
    """The terms that a text speaks for and against, and likewise its words as they stand."""

    wanted: frozenset[str]
    shunned: frozenset[str]
    for_words: tuple[str, ...]
    against_words: tuple[str, ...]
    commands: tuple[tuple[str, ...], ...]

    @property
    def terms(self) -> frozenset[str]:
        return self.wanted | self.shunned

    @classmethod
    def of(cls, text: str) -> "Stance":
        sides: tuple[list[str], list[str]] = ([], [])
        for is_against, tokens in _clauses(text):
            sides[is_against].extend(word for token in tokens for word in _words(token))
        commands = tuple(words for span in _SPAN.findall(text) if (words := _words(f"`{span}`")))
        return cls(_terms(sides[0]), _terms(sides[1]), (*sides[0],), (*sides[1],), commands)


@dataclass(frozen=True, slots=True)
class Passage:
    """`lesson` is its id, if it is one of our lessons."""

    place: Written
    whole: Stance
    sentences: tuple[Stance, ...]
    lesson: str | None


def passages(path: str, data: bytes) -> list[Passage]:
    try:
        document = Document.read(data)
    except AfterwordError:
        return []
    found = []
    for number, text in _blocks(document):
        lesson = Lesson.from_line(document.lines[number - 1])
        sentences = tuple(map(Stance.of, _SENTENCE_END.split(text)))
        place = Written(path, number, text)
        found.append(Passage(place, Stance.of(text), sentences, lesson.id if lesson else None))
    return found


def find_written(
    advice: str | None, trouble: str, among: Sequence[Passage], own_id: str
) -> Written | None:
    """The first passage that gives the advice or, where there is none, that tells the trouble."""
    told = Stance.of(trouble)
    asked = Stance.of(advice) if advice else None
    subject = told.terms - FRAMING
    is_long = _SENTENCE_END.search((advice or trouble).strip()) is not None
    for passage in among:
        # A long paragraph holds any few terms by chance, so they must meet in one sentence.
        parts = [*passage.sentences, *[passage.whole] * is_long]
        if asked is None:
            is_said = len(subject) >= MIN_TROUBLE_TERMS and any(subject <= p.terms for p in parts)
        else:
            is_rule = any(_gives_rule(part, asked) for part in parts)
            is_said = is_rule or _gives_command(passage.whole, asked, told)
        if is_said and passage.lesson:  # another lesson may give one remedy for another trouble
            shared = subject & passage.whole.terms
            is_said = passage.lesson != own_id and 2 * len(shared) >= len(subject)
        if is_said:
            return passage.place
    return None


def _gives_rule(said: Stance, asked: Stance) -> bool:
    if (asked.shunned - asked.wanted) & (said.wanted - said.shunned) and asked.wanted:
        return False
    if not asked.wanted:
        if len(asked.shunned) < 2:  # "don't commit secrets" does not say "don't commit"
            return bool(asked.shunned) and said.shunned == asked.shunned
        return _covers(said.shunned, asked.shunned)
    if any(len(command) > 1 for command in asked.commands):
        return False
    if len(asked.wanted) == 1:  # one term must be prescribed, and not merely come up
        in_commands = _terms([w for command in said.commands if len(command) > 1 for w in command])
        is_prescribed = bool(asked.shunned & said.shunned) or any(
            asked.wanted <= _terms([*said.for_words[number + 1 : number + 1 + NEAR]])
            for number, word in enumerate(said.for_words)
            if word in _DIRECTIVES
        )
        is_chosen = "use" in asked.for_words or "uses" in asked.for_words or bool(asked.shunned)
        return is_prescribed and is_chosen and asked.wanted <= said.wanted - in_commands
    return _covers(said.wanted, asked.wanted)


def _gives_command(said: Stance, asked: Stance, told: Stance) -> bool:
    """The command that worked, or the part of it that the failed one lacked."""
    commands = [c for c in asked.commands if len(c) > 1 and _holds(asked.for_words, c)]
    if not any(command[0] in said.for_words for command in commands):
        return False
    rest = asked.wanted - _terms([word for command in commands for word in command])
    if missing := rest - said.wanted:
        # A few words may differ, where the passage gives the command for this very trouble.
        is_about_it = bool((told.terms - FRAMING - (asked.wanted - rest)) & said.wanted)
        if len(missing) > 2 or any(map(_EXACT.search, missing)) or not is_about_it:
            return False
    failed = told.commands[0] if told.commands and not rest else ()
    return all(_has_command(said, command, failed) for command in commands)


def _has_command(said: Stance, command: tuple[str, ...], failed: tuple[str, ...]) -> bool:
    if set(failed) > set(command) and _holds(said.for_words, failed):
        return False
    if _holds(said.for_words, command):
        return True
    new = [number for number, word in enumerate(command) if word not in failed]
    if not failed or not new:
        return False
    # The start of it, through all that is new, unless the passage goes on to another command.
    start = command[: new[-1] + 1]
    others = [c for c in said.commands if c[: len(start)] == start and c != command[: len(c)]]
    goes_on = _holds(said.for_words, command[: len(start) + 1])
    is_prescribed = not others and bool(_DIRECTIVES.intersection(said.for_words))
    return _holds(said.for_words, start) and (goes_on or is_prescribed)


def _covers(said: frozenset[str], asked: frozenset[str]) -> bool:
    missing = asked - said
    return len(missing) <= len(asked) // 5 and not any(map(_EXACT.search, missing))


def _holds(words: tuple[str, ...], part: tuple[str, ...]) -> bool:
    return f" {' '.join(part)} " in f" {' '.join(words)} "


def _clauses(text: str) -> Iterator[tuple[bool, list[str]]]:
    """Runs of tokens, each after whether it is spoken against."""
    opening = _INTERJECTION.match(text)
    tokens = _TOKEN.findall(text[opening.end() if opening else 0 : MAX_PASSAGE])
    run: list[str] = []
    is_against = False
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        word = token.casefold().replace("’", "'").rstrip(".:")
        is_negation = word in _NEGATIONS or word.endswith("n't")
        is_negation |= word == "over" and bool(run) and run[0].casefold() in ("prefer", "use")
        if word == "instead" and following.casefold() != "of":
            is_negation = False
        if word in ("forget", "skip", "without") and is_against:  # two negations make a demand
            is_against = False
        elif word in _VERDICTS or (is_negation and run and run[-1].casefold() in _AUXILIARIES):
            is_against = True  # of its subject too: "generated files must not be edited"
        elif is_negation or word in ("but", "-", *",;!?()—"):
            yield is_against, run
            run, is_against = [], is_negation
        else:
            run.append(token)
        if token.endswith("."):
            yield is_against, run
            run, is_against = [], False
    yield is_against, run


def _words(token: str) -> tuple[str, ...]:
    words = token.strip("`").split() if token.startswith("`") else [token.rstrip(".:").strip("'_")]
    return tuple(word.casefold() for word in words if word and word not in _HARMLESS_FLAGS)


def _terms(words: list[str]) -> frozenset[str]:
    exact = {word.rstrip("/") for word in words if _EXACT.search(word)}
    plain = " ".join(_SYNONYMS.get(word, word) for word in words if not _EXACT.search(word))
    # Twice, since one pass leaves "deploying" as "deploy", and "deploy" shorter still.
    return frozenset(exact | stems(" ".join(stems(plain) - _FILLER)))


def _blocks(document: Document) -> Iterator[tuple[int, str]]:
    """Each paragraph, list item and line of code in the body, after its first line's number.

    Under a heading or a lead-in such as "Never:", each is read as if it began with that word.
    """
    text = "\n".join(line.rstrip("\r\n") for line in document.lines)
    prose = set(document.prose())
    blocks: list[tuple[int, list[str]]] = []
    is_open = False
    for number, line in enumerate(without_comments(text).split("\n")):
        if number < document.body_start or not line.strip():
            is_open = False
        elif number not in prose:
            is_open = False
            if not line.strip().startswith(("```", "~~~")):
                blocks.append((number + 1, [f"`{line.partition(' #')[0].strip().lstrip('$ ')}`"]))
        elif is_open and not _ITEM.match(line):
            blocks[-1][1].append(line.strip())
        else:
            blocks.append((number + 1, [line.strip()]))
            is_open = not line.startswith("#")
    lead = ""
    for number, lines in blocks:
        passage = " ".join(lines)[:MAX_PASSAGE]
        item = _ITEM.match(passage)
        words = passage[item.end() :].strip() if item else passage
        if passage.startswith("#") or passage.rstrip("*").endswith(":"):
            lead = "Never: " if len(words.split()) <= 5 and _BAN.search(words) else ""
            if passage.startswith("#"):
                continue
            yield number, words
        else:
            yield number, (lead if item or passage.startswith("`") else "") + words
