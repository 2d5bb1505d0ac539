"""Tell an instruction file that a program writes, where any edit would be lost."""

import re

from afterword.core.text import decode, printable
from afterword.skills.files import Files

HEAD_LINES = 12

# The notice is about the file itself: a comment, or a line that opens with it. A rule that merely
# speaks of generated code does neither.
_NOTICE = re.compile(
    r"""
    <!--(?![^>]{0,300}\b(?:begin|start|end)\b)[^>]{0,300}?
        (?:generated|do\ not\ (?:edit|modify)|\bsource:\ *\.)[^>]{0,300}
    | ^\W{0,8}(?:(?:warning|note|important)\W{1,6})?(?:do\ not\ edit\W{1,6})?
        (?:(?:code\ |auto-?\ ?|automatically\ )?generated
            (?:\ (?:by|from|with)\b|(?:\ file)?\W*$|(?:\ file)?\W+do\ not)
        | this\ (?:file|document)\ (?:is|was|has\ been)\ (?:auto-?\ ?|automatically\ )?generated
        | do\ not\ (?:edit|modify)\ this\ file).*(?:\n.+)?
    """,
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_PATH = re.compile(r"[\w.-]*[./][\w./-]*\w")


def generated_notice(path: str, data: bytes, files: Files) -> str | None:
    """If the file's head says that it is generated, a sentence that names its source."""
    head = "\n".join(decode(data[:4_000]).splitlines()[:HEAD_LINES])
    notices = [match[0] for match in _NOTICE.finditer(head)]
    if not notices:
        return None
    named = [name.removeprefix("./") for notice in notices for name in _PATH.findall(notice)]
    sources = [name for name in named if name != path and ("/" in name or name in files.paths)]
    said = printable(notices[0].removeprefix("<!--").strip("-> #*"), 120)
    origin = f"from {printable(sources[0])}" if sources else f'("{said}")'
    return f"{printable(path)} is generated {origin}, so it was left alone."
