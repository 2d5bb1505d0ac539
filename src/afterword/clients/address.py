"""The address and key of a service that the user named. It loads no HTTP client."""

import os
import re
from urllib.parse import urlsplit

from afterword.core.errors import AfterwordError
from afterword.core.redact import redact
from afterword.core.text import printable


def base_url(text: str, what: str) -> str:
    """`text` without its closing slash, if it is a web address. `what` names it in the error."""
    url = text.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        sound = False
    if not sound or " " in url or not url.isprintable():
        raise AfterwordError(
            "bad_settings",
            f"{what} must be an address that starts with http:// or https://, "
            f"not {printable(redact(text))!r}.",
        )
    return url


def key_from(variable: str) -> str:
    """A key from the environment. One that no header can carry is refused without being shown."""
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise AfterwordError("bad_settings", f"{variable} holds a character that no key has.")
    return key


def without_credentials(text: str) -> str:
    """Each address in `text`, less the user and password before its `@`."""
    return re.sub(r"(?<=://)[^/\s]*@", "", text)
