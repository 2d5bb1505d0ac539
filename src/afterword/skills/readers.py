"""Which instruction files each agent sends to its model. Tests hold this to the real CLIs."""

import re

from afterword.core.errors import AfterwordError
from afterword.hosts import NAMES, load_profile
from afterword.hosts.claude.profile import SHARED
from afterword.hosts.codex.profile import OVERRIDE
from afterword.hosts.copilot.profile import COPILOT
from afterword.hosts.gemini.profile import GEMINI
from afterword.hosts.profile import AGENTS, InstructionReader
from afterword.skills.document import Document

READERS = {name: load_profile(name).instructions for name in NAMES}
# Whoever an AGENTS.md is kept for, and whoever comes to a project that shows no agent at all.
ANY_AGENT = InstructionReader("", "any agent", (AGENTS,), (AGENTS,), flat=(AGENTS,))
# In the order in which a lesson prefers them.
INSTRUCTIONS = (AGENTS, *SHARED, GEMINI, COPILOT, OVERRIDE)

_IMPORT = re.compile(r"(?<!\S)@((?:\\ |\S)++)")
_SPAN = re.compile(r"`[^`]*+`")


def imports(data: bytes) -> list[str]:
    """The paths after `@`, outside code and comments, as written."""
    try:
        document = Document.read(data)
    except AfterwordError:
        return []
    prose = without_comments("".join(document.lines[number] for number in document.prose()))
    found = (_IMPORT.findall(_SPAN.sub(" ", line)) for line in prose.splitlines())
    return [path.replace("\\ ", " ") for paths in found for path in paths]


def without_comments(text: str) -> str:
    """Line ends stay, so that lines keep their numbers."""
    kept, start = [], 0
    while (opening := text.find("<!--", start)) >= 0 and (end := text.find("-->", opening)) >= 0:
        kept += [text[start:opening], "\n" * text.count("\n", opening, end)]
        start = end + 3
    return "".join([*kept, text[start:]])
