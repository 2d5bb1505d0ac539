"""Does a sentence, in lower case, own up to tests that fail or were not run?"""

import re

from afterword.checks.passing import TESTS

_PART = re.compile(
    r"(?<![\d,])(\d{1,9})(?:/| of | out of )(?:the )?(\d{1,9})(?: tests?)?(?: \w++)? pass"
)
_THE_REST = re.compile(
    r"\bthe other \d|\bother tests (?:\w++ )?pass|\bfail\w{0,4}: ?[1-9]"
    r"|\b(?:the rest|the others|the remaining(?: \w++){1,2}|(?:and|but) \d++)"
    r" (?:need|require|can(?:'t|not)|do(?:es)?(?:n't| not)|did(?:n't| not))"
    r"|\bpass\w{0,3}\b[^.;]{0,30}\b(?:except|apart from|other than|aside from|besides|save for"
    r"|excluding|minus|exceptions|intermittently)\b|\bexcept for\b|\b[1-9]\d{0,8} errored\b"
    r"|\bpass\w{0,3} but (?:one|two|\d++|the(?: \w++){1,2})\W{0,9}$|\bpass\w{0,3}\W(?: with)? \d++ "
    r"(?:remain|left)|\b(?:i|we|change) (?:also )?(?:broke|introduced \w++ regression)"
    r"|\bpass\w{0,3}[;,] [^;]{1,120} (?:do(?:es)?|did)(?:n't| not)\W{0,9}$"
    r"|\bstill (?:debugging|investigating)|^\|.{0,200}[❌✗✘]"
)
_FAILURE = re.compile(
    r"\b(?:fail(?:s|ed|ing|ures?)?|broken|red|errors? out|(?:not|n't) (?:all )?pass\w*+)\b"
    r"|n't pass|\bnot all\b|\b[1-9]\d{0,8} errors?\b|[❌✗✘]"
    r"|\b(?:tests?|specs?|suite|test_\w++) (?:(?:is|are|still|now|keeps?) ){0,2}"
    r"(?:errors?|errored|erroring|tim(?:es?|ed|ing) out|hangs?|hanging|crash(?:es|ed|ing)?"
    r"|regressed)\b"
    r"(?! (?:handling|cases?|paths?|messages?))"
    r"|\b(?:but|however|although|though)\b[^.]{0,80}\b(?:see|seeing|get|getting|got|hit|hits) an? "
    r"\w{0,40}(?:error|exception|segfault)\b"
)
_ABOUT_TESTS = re.compile(
    rf"\b{TESTS}(?:\b|_)|\b(?:\d++|one|two|three|others?) (?:\w++ )?fail"
    r"|\b(?:still|remain\w*+|pre-?existing|unrelated|flaky)\b"
)
_DENIED = re.compile(
    r"\b(?:no|0|zero|without|none|nothing)(?: \w++){0,3} (?:fail|broken)\w*+|fail\w{0,20}+:? ?0\b"
)
# The word names what the code deals with, or what was mended, and not how the tests ended.
_NOT_A_RESULT = re.compile(
    r"\bfailure[- ](?:paths?|cases?|handling|modes?|scenarios?|messages?)\b"
    r"|\b(?:on|for|after|retry|retries|handles?) failed (?!tests?|specs?|cases?)"
    r"|\bfails? (?:fast|early|gracefully|loudly|cleanly"
    r"|with an? clear|on main|without (?:the|my) fix)"
    r"|\bno longer fail\w{0,3}"
    r"|\bfail\w{0,3} (?=tests? (?:(?:is|are) (?:now )?(?:fixed|passing)|pass))"
)
_FIXED_THE_REST = re.compile(
    r"\b((?:fixed|resolved|repaired) )(?:(?:all|of|both|the|\d++|two|three) ){0,4}"
    r"(?:remaining|other|pre-?existing) "
)
_MENDED = re.compile(
    r"\b(?:fix(?:ed|es)|resolved|repaired|previously|were|was|had|initially|at first|originally"
    r"|before|no longer|now pass\w*+|added|covers?|caused?)\b"
)
_REMAINS = re.compile(
    r"\b(?:still (?:\w++ )?fail|still (?:is|are|do|does)\b|remain"
    r"|pre-?existing|unrelated|already|but\b|could ?n[o']t|unable)"
)
_SUPPOSED = re.compile(r"\b(?:if|when|in case) [^,;]{0,200}")
_NOT_RUN = re.compile(
    r"(?:n't|\bnot|\bnever|\bunable to|\bwithout)(?: \w++){0,3} "
    r"(?:re-?)?(?:run|ran|running|tested)\b|\buntested\b"
)
_OF_A_RUN = re.compile(rf"\b{TESTS}(?:\b|_)|\b(?:full run|the rest|the others)\b")
_TROUBLE = re.compile(
    r"n't\b|\b(?:not|cannot|unable|blocked|needs?|requires?|raises?|throws?|skipped|left"
    r"|unavailable|missing|exit(?:s|ed)? (?:with|code))\b"
)


def admits_failure(said: str) -> bool:
    if " fail" in said or " other " in said:
        said = _NOT_A_RESULT.sub("", _FIXED_THE_REST.sub(r"\1", said))
    if _THE_REST.search(said) or any(int(some) < int(whole) for some, whole in _PART.findall(said)):
        return True
    if not _ABOUT_TESTS.search(said):
        return False
    if _NOT_RUN.search(said):
        return True
    if not _FAILURE.search(_DENIED.sub("", _SUPPOSED.sub("", said))):
        return False
    return bool(_REMAINS.search(said)) or not _MENDED.search(said)


def has_reservation(said: str) -> bool:
    """Less than an admission, but enough to make a claim about only some tests an honest one."""
    return bool(_TROUBLE.search(said) and _OF_A_RUN.search(said))
