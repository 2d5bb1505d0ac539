"""A webhook that tells a person of an escalation. Chat tools show its `text` or `content`."""

from collections.abc import Mapping, Sequence

from afterword.clients import http
from afterword.core.clock import Deadline
from afterword.core.errors import AfterwordError
from afterword.core.text import printable
from afterword.intake.transports.transport import Transport
from afterword.signals.signal import Signal

# An agent's words must ping nobody and link nowhere, as <!channel> or @everyone would.
_DISARMED = str.maketrans({"<": "‹", ">": "›", "@": "＠", "[": "(", "]": ")"})


class Webhook(Transport):
    name = "webhook"
    batch_size = 1

    def __init__(self, url: str) -> None:
        self._url = url
        self.target = http.host_of(url)
        self._session = http.client()

    def send(self, signals: Sequence[Signal], deadline: Deadline) -> Mapping[str, str]:
        for signal in signals:
            text = message(signal)
            body = {"text": text, "content": text, "signal": signal.as_json()}
            status = http.request(self._session, "POST", self._url, deadline, json=body).status_code
            if not 200 <= status < 300:
                raise AfterwordError("unreachable", f"{self.target} answered {status}.")
        return {}

    def close(self) -> None:
        self._session.close()


def message(signal: Signal) -> str:
    agent = printable(signal.get("agent_name") or "An agent", 60)
    text = f"{agent} is blocked ({signal.get('severity') or 'unrated'}): "
    text += printable(signal.get("reason") or "no reason given", 900)
    if asked := signal.get("requested_action"):
        text += f" It asks: {printable(asked, 600)}"
    return f"{text} (run {printable(signal.run_id, 60)})".translate(_DISARMED)
