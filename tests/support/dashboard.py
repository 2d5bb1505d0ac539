"""The dashboard without a browser: its pages as text, their links, and their forms."""

import contextlib
import html
import re
import shlex
from html.parser import HTMLParser

from fastapi.testclient import TestClient

from afterword.server.hosting import Hosting
from afterword.server.web.app import create_app
from afterword.server.web.config import ServerConfig


@contextlib.contextmanager
def serving(folder, **options):
    app = create_app(ServerConfig(str(folder), rate=0, **options))
    app.state.hosting = Hosting(app.state.hosting.own, collect_every=0)
    with contextlib.closing(app.state.hosting.own):
        yield TestClient(app, base_url="http://localhost")


def text_of(reply):
    """What a reader sees of the page's own content."""
    content = reply.text.partition("<main")[2].partition(">")[2]
    content = re.sub(r"</?(?:b|a|code|time)\b[^>]*>", "", content)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", content)).split())


def commands_in(replies):
    """The arguments of each command of ours that these pages print."""
    spans = (re.findall(r"<code>afterword (.*?)</code>", reply.text) for reply in replies)
    return list(dict.fromkeys((*shlex.split(html.unescape(s)),) for some in spans for s in some))


class Page(HTMLParser):
    """`links` have their attributes and `text`; `forms` are those that post, with their fields."""

    def __init__(self, reply):
        super().__init__()
        self.links, self.forms, self.records = [], [], 0
        self._link = self._form = self._textarea = None
        self.feed(reply.text)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        self.records += "data-record" in given
        if tag == "a":
            self.links.append(link := given | {"text": ""})
            self._link = link
        elif tag == "form":
            self._form = given | {"fields": {}, "buttons": []}
            self.forms += [self._form] if given.get("method") == "post" else []
        elif tag == "button" and "value" in given:
            named = (form for form in self.forms if form.get("id", "") == given.get("form"))
            next(named, self._form)["buttons"].append(given["value"])
        elif tag in ("input", "textarea") and self._form:
            self._form["fields"][given["name"]] = given.get("value", "")
            self._textarea = given["name"] if tag == "textarea" else None

    def handle_endtag(self, tag):
        self._link = None if tag == "a" else self._link
        self._textarea = None

    def handle_data(self, data):
        if self._link:
            self._link["text"] += data
        if self._textarea:
            self._form["fields"][self._textarea] += data

    def form(self, action, **typed):
        """The arguments of the post that the first button of this action makes."""
        form = next(form for form in self.forms if action in form["buttons"])
        return {"url": form["action"], "data": form["fields"] | {"action": action, **typed}}


def press(client, path, action, **typed):
    return client.post(**Page(client.get(path).raise_for_status()).form(action, **typed))
