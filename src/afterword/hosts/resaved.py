"""A transcript that an editor or a script saved again, so that a line is no longer a record."""

import json
import re
from collections.abc import Iterator
from typing import Any

from afterword.core.text import PADDING, decode, unix_lines

_GAP = re.compile(r"[\s,\[\]\ufeff\x1e]*+")


def values_in(data: bytes) -> Iterator[tuple[int, Any]]:
    """The last line and the content of each value. None stands for the rest, if it is not JSON."""
    text = unix_lines(decode(data)).rstrip(PADDING)
    parse = json.JSONDecoder(strict=False).raw_decode
    line, end = 1, 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        try:
            value, end = parse(text, gap.end())
        except (ValueError, RecursionError):
            yield line, None
            return
        line += text.count("\n", gap.start(), end)
        yield line, value
