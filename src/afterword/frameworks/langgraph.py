"""LangGraph and LangChain: a graph's state with `messages`, or one reply of a chat model."""

from collections.abc import Mapping
from typing import Any

from afterword.core.step import CUE, REPLY, Step
from afterword.frameworks.result import (
    AgentResult,
    ModelCall,
    call_step,
    field,
    model_call,
    text_of,
)

_AGENT_STATE = {"messages", "structured_response", "remaining_steps"}


def read(result: Any) -> AgentResult | None:
    if _is_reply(result):
        return AgentResult(text_of(result.content), None, [_model_call(result)])
    state = result.value if hasattr(result, "interrupts") and hasattr(result, "value") else result
    messages = field(state, "messages")
    if not isinstance(messages, list) or not any(map(_is_reply, messages)):
        return None
    # With a checkpointer the state holds earlier turns too.
    prompts = [at for at, message in enumerate(messages) if field(message, "type") == "human"]
    turn = messages[prompts[-1] if prompts else 0 :]
    replies = [message for message in turn if _is_reply(message)]
    asked = {call["id"]: call for reply in replies for call in reply.tool_calls}
    steps = []
    for message in turn:
        kind = field(message, "type")
        if kind == "tool":
            id, failed = message.tool_call_id, message.status == "error"
            name, arguments = message.name or field(asked.get(id), "name"), asked.get(id, {})
            steps.append(call_step(name or "", id, arguments.get("args"), message.content, failed))
        elif kind in ("human", "ai") and (text := text_of(message.content)):
            steps.append(Step(CUE if kind == "human" else REPLY, text))
    return AgentResult(_output(state, turn[-1]), steps, [_model_call(reply) for reply in replies])


def _output(state: Any, last: Any) -> Any:
    """A state with fields of the user's own is the output, since any of them may be the answer."""
    if not isinstance(state, Mapping) or set(state) - _AGENT_STATE:
        return state
    structured = state.get("structured_response")
    return text_of(field(last, "content")) if structured is None else structured


def _is_reply(message: Any) -> bool:
    return getattr(message, "type", None) == "ai" and hasattr(message, "response_metadata")


def _model_call(reply: Any) -> ModelCall:
    about = reply.response_metadata
    reason = about.get("finish_reason") or about.get("stop_reason") or about.get("done_reason")
    reason = reason or field(about.get("incomplete_details"), "reason")
    return model_call(about.get("model_name") or about.get("model"), reply.usage_metadata, reason)
