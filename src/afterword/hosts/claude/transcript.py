"""Claude Code: `projects/<folder with dashes>/<session>.jsonl`, and its subagents' files."""

from __future__ import annotations

import os

from afterword.core.step import CALL, CUE, PROMPT, REFUSAL, REPLY, Step
from afterword.hosts import transcript as base
from afterword.hosts.host import number_after, tool_call
from afterword.hosts.transcript import Head, Reader, joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from afterword.hosts.host import Json

_LONGEST_NAME = 200  # a longer folder name is cut here, and given a hash
_REFUSED = ("The user doesn't want to proceed with this", "The user doesn't want to take this")
_REFUSED_IN_SUBAGENT = "Permission for this tool use was denied. The tool use was rejected"
_BOOKKEEPING = (
    *("attachment", "system", "summary", "progress", "queue-operation", "last-prompt", "tools-"),
    *(
        "call-",
        "api-",
        "atis-",
        "file-history",
        "cost-",
        "custom-title",
        "ai-title",
        "permission-mode",
    ),
)


class ClaudeReader(Reader):
    host = "claude"
    refusal_marks = (b"The user doesn't want to", b"The tool use was rejected")

    @classmethod
    def files(cls, roots: Sequence[str]) -> Iterator[str]:
        starts = tuple([_dashed(root)[:_LONGEST_NAME] for root in roots])
        for folder in base.entries(os.path.join(cls.home(), "projects")):
            if _dashed(folder.name).startswith(starts):
                yield from base.files_under(folder.path, 2)

    def head_in(self, record: Json, roots: Sequence[str]) -> Head | None:
        session = record.get("sessionId") or os.path.basename(self.path).removesuffix(".jsonl")
        return Head(session, record["cwd"] + "", bool(record.get("isSidechain")))

    def read(self, record: Json) -> Sequence[Step] | None:
        kind = record["type"]
        if kind not in ("assistant", "user"):
            return () if kind.startswith(_BOOKKEEPING) else None
        if "forkedFrom" in record:  # a copy of a record in another session's file
            return ()
        content = record["message"]["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        steps, texts = [], []
        for block in blocks:
            what = block["type"]
            if what == "tool_use":
                self.open_call(block["id"], block["name"], block["input"])
            elif what == "tool_result":
                steps += self._result(block, record)
                if kind == "user":
                    kind = "result"  # any text beside a result is the host's
            elif what == "text":
                texts.append(block["text"])
        if texts and kind == "assistant" and not record.get("isSidechain"):
            steps.append(Step(REPLY, "\n".join(texts)))
        elif texts and kind == "user":
            is_cue = any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary")))
            steps.append(Step(CUE if is_cue else PROMPT, "\n".join(texts)))
        return steps

    def _result(self, block: Json, record: Json) -> list[Step]:
        name, given = self._open.pop(block["tool_use_id"], ("", None))
        failed = bool(block.get("is_error"))
        if not name or (name in base.READING and not failed):
            return []
        call, output = tool_call(name, given), joined(block.get("content"))
        if failed and output.startswith((*_REFUSED, _REFUSED_IN_SUBAGENT)):
            if "stopped while running" in output:
                return []
            # Another program words an MCP tool's error, so no words in one are the person's.
            reason = "" if name.startswith("mcp__") else output.partition("he user said:")[2]
            return [Step(REFUSAL, reason.partition("\n\nNote: ")[0], call)]
        call.failed, call.output = failed, output
        if call.action == "shell":
            result = record.get("toolUseResult")
            if failed:
                call.exit_code = number_after(output[:40].partition("\n")[0], "Exit code ")
                if output.startswith(("Permission ", "PreToolUse:", "<tool_use_error>")):
                    return []  # it never ran
            elif isinstance(result, dict) and result.get("backgroundTaskId"):
                call.failed = None
        return [Step(CALL, call=call)]


def _dashed(path: str) -> str:
    return "".join([c if c.isascii() and c.isalnum() else "-" for c in path]).lower()


READER = ClaudeReader
