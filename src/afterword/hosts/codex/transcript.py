"""Codex: `sessions/YYYY/MM/DD/rollout-<time>-<session>.jsonl`.

Most things are there twice. The completed item is used, and a call's raw output only where no item
came: for a refusal, and in the files of earlier versions.
"""

from __future__ import annotations

import os

from afterword.core.moment import ToolCall
from afterword.core.step import CALL, CUE, PROMPT, REFUSAL, REPLY, Step
from afterword.core.text import command
from afterword.hosts import transcript as base
from afterword.hosts.host import number_after, parsed, tool_call
from afterword.hosts.transcript import Head, Reader, joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from afterword.hosts.host import Json

_BOOKKEEPING = ("session_meta", "turn_context", "token_usage_record", "compacted", "world_state")
_MESSAGES = {"UserMessage": PROMPT, "AgentMessage": REPLY, "HookPrompt": CUE}
_EARLIER_MESSAGES = {"user_message": PROMPT, "agent_message": REPLY}


class CodexReader(Reader):
    host = "codex"
    refusal_marks = (b"rejected by user",)

    @classmethod
    def files(cls, roots: Sequence[str]) -> Iterator[str]:
        for folder in ("sessions", "archived_sessions"):
            yield from base.files_under(os.path.join(cls.home(), folder), 3)

    def head_in(self, record: Json, roots: Sequence[str]) -> Head | None:
        meta = record["payload"]
        session = meta.get("session_id") or meta["id"]
        return Head(session, meta["cwd"] + "", isinstance(meta.get("source"), dict))

    def read(self, record: Json) -> Sequence[Step] | None:
        kind = record["type"]
        if kind not in ("event_msg", "response_item"):
            return () if kind in _BOOKKEEPING else None
        payload = record["payload"]
        what = payload["type"]
        if what == "item_completed":
            return self._item(payload["item"])
        if what in _EARLIER_MESSAGES and kind == "event_msg":
            return [Step(_EARLIER_MESSAGES[what], payload["message"] + "")]
        if what in ("function_call", "custom_tool_call"):
            given = payload.get("arguments") or payload.get("input")
            self.open_call(payload["call_id"], payload["name"], given)
        elif what.endswith("_call_output") and payload["call_id"] in self._open:
            return _from_output(tool_call(*self._open.pop(payload["call_id"])), payload["output"])
        return ()

    def _item(self, item: Json) -> Sequence[Step]:
        what = item["type"]
        if what in _MESSAGES:
            return [Step(_MESSAGES[what], joined(item.get("content")))]
        if what not in ("CommandExecution", "FileChange"):
            return ()
        status, opened = item.get("status"), self._open.pop(item["id"], None)
        if what == "FileChange":
            failed = status != "completed"
            calls = [
                ToolCall("apply_patch", "edit", path=p, failed=failed) for p in item["changes"]
            ]
        elif item.get("source") == "user_shell":
            return ()
        else:
            calls = [ToolCall("Bash", "shell", command=_script(item["command"]))]
            said = f"={item.get('exit_code')}".removesuffix(".0")
            calls[0].exit_code = code = number_after(said, "=")
            calls[0].failed = None if code is None else code != 0
            calls[0].output = (item.get("aggregated_output") or "") + ""
        if status == "declined":  # by the person or by a policy: the call's output says which
            if opened:
                self.open_call(item["id"], *opened)
            return ()
        return [Step(CALL, call=call) for call in calls]


def _script(words: Json | list[str] | str) -> str:
    if isinstance(words, str):
        return words
    parts = [word + "" for word in words]
    is_wrapped = len(parts) >= 3 and parts[-2].lower() in ("-c", "-lc", "-command")
    return parts[-1] if is_wrapped else command(*parts)


def _from_output(call: ToolCall, content: object) -> Sequence[Step]:
    output = joined(content)
    if output.startswith("{") and (wrapped := parsed(output)).get("metadata"):
        output = f"Exit code: {wrapped['metadata']['exit_code']}\nOutput:\n{wrapped['output']}"
    header, has_run, call.output = output.partition("Output:\n")
    if not has_run:
        is_refused = "rejected by user" in header and "approval settings" not in header
        if is_refused and call.action != "other":
            return [Step(REFUSAL, call=call)]
        return [Step(CALL, call=call)] if call.name == "spawn_agent" else ()
    for label in ("exited with code ", "Exit code: "):
        if (code := number_after(header, label)) is not None:
            call.exit_code, call.failed = code, code != 0
    return [Step(CALL, call=call)]


READER = CodexReader
