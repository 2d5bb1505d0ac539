"""Split a note into the troubles that it tells. The cue words are English."""

import hashlib
import re

from afterword.learning.patterns.vocabulary import FRAMING, stems, words

MAX_NOTE_CHARACTERS = 20_000
MAX_TROUBLE_CHARACTERS = 500
MAX_TROUBLES = 20
# Under this length a note is one trouble, unless it says that it turns to another.
SHORT_NOTE = 120
MIN_SUBJECT_WORDS = 3

_BREAK = re.compile(
    r"\n[ \t]*+(?:(?:[-*•]|\d{1,2}[.)])[ \t]++|(?=[A-Z]))"
    r"|(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bv\.)\s++(?![a-z]{1,2}\b)"
    r"|(?<=[。！？])|(?<=;)\s++|(?<=[:,])\s++(?=\(?\d\)\s)"
)
_BULLET = re.compile(r"\s*+(?:[-*•]|\(?\d{1,2}[.)])(?:\s++|$)")
_TURN = re.compile(
    r"(?i)(?:and )?(?:also|additionally|separately|in addition|on top of that|besides|furthermore"
    r"|moreover|unrelated(?:ly| to (?:that|this))?|apart from that|finally|lastly|second(?:ly)?"
    r"|third(?:ly)?|meanwhile|plus|another (?:problem|issue|thing)(?: (?:was|is)(?: that)?)?)"
    r"\b[,:]?\s++"
)
_SEQUEL = re.compile(
    r"(?i)(?:it|its|this|that|these|those|they|so|which|because|but|however|instead|as a result"
    r"|therefore|hence|thus|specifically|for example|for instance|in particular|in the end"
    r"|eventually|(?:i|we) tried|(?:\w+ )(?:this|that|these|those))\b"
)
_DEED = re.compile(
    r"(?i)(?:(?:i|we) )?(?:had to|ended up|worked around|fell back|resorted|searched|spent|lost"
    r"|wasted|guessed)\b(?!.*\b(?:because|since|as|but)\b)"
)
_PLAN = re.compile(
    r"(?i)(?:[^,]{1,80}, )?(?:(?:i|we)(?: will|['’]ll| should| plan to| am going to)"
    r"|next time|to fix this|to correct this)\b"
)
_NOTHING = re.compile(r"(?i)\W*+(?:none|nothing|n/?a|no|nope)\s*+(?:[.,;:(—–]|- |$)")
_EXCEPTION = frozenset({"but", "except", "though", "although", "however", "besides", "apart"})
# Words that say how a run went, and nothing of what it met.
_EMPTY = stems(
    """absent actually anything applicable apply arose attempt beyond blocker blocking came clean
    completed complete concern detected difficult difficulty done easy encountered environment
    everything expected experienced faced fail failure far fine first found gap good great hard hit
    identified improvisation improvise issue known major mention mentioning minor much necessary
    needed new none notable note noted noteworthy noticed observed occurred ok okay ordinary overall
    particular particularly pattern problem ran real really recurring report required routine run
    see seen serious session significant simple skill smooth smoothly special specific
    straightforward success successful successfully task tbd thing time today todo trial trouble
    try tsg unknown unsuccessful unusual well went work workaround worth yet"""
)


def split_troubles(note: str, *, keep_deeds: bool = False) -> list[str]:
    """The passages of `note` that each tell one trouble; none if it tells of none.

    A sentence that goes on about the last one's subject stays with it. Plans for next time are
    left out, since they are remedies, and agents word them all alike. So is what the run did about
    a trouble, which differs from run to run, unless that is the note's very point (`keep_deeds`).
    """
    note = note[:MAX_NOTE_CHARACTERS].strip()
    sentences = [s for s in _sentences(note) if not _says_nothing(s)]
    if len(sentences) > 1:
        sentences = [s for s in sentences if not _PLAN.match(s)] or sentences[:1]
    is_short = len(note) < SHORT_NOTE and "\n" not in note
    passages: list[str] = []
    for sentence in sentences:
        turn = _TURN.match(sentence) if passages else None
        sentence = sentence[turn.end() :] if turn else sentence
        is_deed = bool(_DEED.match(sentence))
        if passages and not turn and (is_short or is_deed or _goes_on(passages[-1], sentence)):
            fits = len(passages[-1]) + len(sentence) < MAX_TROUBLE_CHARACTERS
            if fits and (keep_deeds or not is_deed):
                passages[-1] += " " + sentence
        else:
            passages.append(sentence[:MAX_TROUBLE_CHARACTERS])
    return list(dict.fromkeys(passage.rstrip(";") for passage in passages))[:MAX_TROUBLES]


def split_plan(note: str) -> tuple[str, str]:
    """What a note tells of, and what it means to do next time. Either may be empty."""
    sentences = [s for s in _sentences(note[:MAX_NOTE_CHARACTERS]) if not _says_nothing(s)]
    start = next((at for at, s in enumerate(sentences) if at and is_plan(s)), len(sentences))
    return " ".join(sentences[:start]), " ".join(sentences[start:])


def is_plan(text: str) -> bool:
    """Whether it says what a run means to do. What it should have done tells of a trouble."""
    found = _PLAN.match(text)
    return found is not None and not text.startswith(" have ", found.end())


def subject_of(text: str) -> set[str]:
    """The stems that say what it is about, and not that something was missing or went wrong."""
    return stems(text) - FRAMING - _EMPTY


def trouble_key(text: str) -> str:
    """The same for two texts that differ only in case, spacing or a final stop."""
    plain = " ".join(text.casefold().split()).rstrip(".!; ")
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:24]


def _sentences(note: str) -> list[str]:
    parts = (part[m.end() :] if (m := _BULLET.match(part)) else part for part in _BREAK.split(note))
    return [" ".join(part.split()) for part in parts if part.strip()]


def _says_nothing(sentence: str) -> bool:
    if _NOTHING.match(sentence):
        return _EXCEPTION.isdisjoint(words(sentence))
    return stems(sentence) <= _EMPTY


def _goes_on(passage: str, sentence: str) -> bool:
    before, now = stems(passage) - _EMPTY, stems(sentence) - _EMPTY
    fewest = min(len(before), len(now))
    if _SEQUEL.match(sentence) or fewest < MIN_SUBJECT_WORDS:
        return True
    return len((before & now) - FRAMING) >= min(2, fewest / 4)
