"""An OpenAI-compatible chat endpoint on loopback that answers from a script."""

import json
import re
import threading
from dataclasses import dataclass

from tests.support.listening import Handler, Loopback


@dataclass
class Status:
    code: int
    retry_after: float | None = None


@dataclass
class Slow:
    seconds: float
    text: str


@dataclass
class CutOff:
    text: str


@dataclass
class UseTool:
    name: str
    arguments: dict
    text: str = ""


class ScriptedEndpoint:
    """`replies` is a list, or a list for each role or model name. A list's last reply repeats."""

    def __init__(self, replies):
        script = replies if isinstance(replies, dict) else {None: replies}
        self._script = {key: list(queue) for key, queue in script.items()}
        self.requests = []
        self.tokens = []
        self.closing = threading.Event()
        self._server = Loopback(_Handler)
        self._server.endpoint = self
        self.url = f"{self._server.url}/v1"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.stop()

    def briefs(self, role):
        return [r["messages"][-1]["content"] for r in self.requests if role_of(r) == role]

    def answer(self, request):
        self.requests.append(request)
        keys = (request["model"], role_of(request), None)
        queue = next(self._script[key] for key in keys if key in self._script)
        return queue.pop(0) if len(queue) > 1 else queue[0]


def role_of(request):
    found = re.match(r"You are the (\w+)", request["messages"][0]["content"])
    return found[1] if found else ""


class _Handler(Handler):
    def do_POST(self):
        endpoint = self.server.endpoint
        request = json.loads(self.body())
        reply = endpoint.answer(request)
        if isinstance(reply, Status):
            return self._send(reply.code, {"error": {"message": "scripted"}}, reply.retry_after)
        if isinstance(reply, Slow):
            endpoint.closing.wait(reply.seconds)
        text = reply if isinstance(reply, str) else reply.text
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": text},
            "finish_reason": "length" if isinstance(reply, CutOff) else "stop",
        }
        if isinstance(reply, UseTool):
            function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
            call = {"id": f"call_{len(endpoint.requests)}", "type": "function"}
            choice["message"]["tool_calls"] = [{**call, "function": function}]
            choice["finish_reason"] = "tool_calls"
        given = sum(len(m.get("content") or "") for m in request["messages"]) // 4
        made = len(text) // 4
        endpoint.tokens.append(given + made)
        usage = {"prompt_tokens": given, "completion_tokens": made, "total_tokens": given + made}
        head = {"id": f"chatcmpl-{len(endpoint.requests)}", "object": "chat.completion"}
        body = {**head, "model": request["model"], "choices": [choice], "usage": usage}
        return self._stream(body) if request.get("stream") else self._send(200, body)

    def _stream(self, body):
        """The text in two parts, then the finish reason, then the usage."""
        [choice] = body["choices"]
        message, text = choice["message"], choice["message"]["content"]
        for call in message.get("tool_calls", ()):
            call["index"] = 0
        deltas = [{**message, "content": text[:5]}, {"content": text[5:]}]
        choices = [[{"index": 0, "delta": delta}] for delta in deltas]
        choices += [[{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}], []]
        head = {**body, "object": "chat.completion.chunk", "created": 1}
        chunks = ({**head, "choices": c, "usage": None if c else body["usage"]} for c in choices)
        events = "".join(f"data: {data}\n\n" for data in (*map(json.dumps, chunks), "[DONE]"))
        self.reply(200, {"Content-Type": "text/event-stream"}, events.encode())

    def _send(self, status, body, retry_after=None):
        wait = {} if retry_after is None else {"Retry-After": retry_after}
        self.reply(status, {"Content-Type": "application/json", **wait}, json.dumps(body).encode())
