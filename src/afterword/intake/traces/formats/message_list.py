"""OpenAI's or Anthropic's list of messages: bare, in a record, or in a logged request."""

from afterword.intake.traces.conversation import is_message, messages_in, steps_of
from afterword.intake.traces.trace import Record, Trace, first, name_in
from afterword.signals.times import read_time

_LISTS = ("messages", "traj", "trajectory", "conversation", "history", "input", "contents")
_SCORES = ("reward", "score", "success", "resolved", "passed", "correct")
_LABELS = ("id", "run_id", "trace_id", "trial", "epoch", "seed", "timestamp", "created_at")


def read(record: Record, path: str) -> list[Trace] | None:
    request = record.get("request")
    request = request.get("body", request) if isinstance(request, dict) else record
    if not isinstance(request, dict):
        return None
    lists = (request.get(key) for key in _LISTS)
    messages = next((m for m in lists if isinstance(m, list) and any(map(is_message, m))), None)
    if messages is None:
        return None
    response = first(record, "response", "output")
    steps = steps_of([*messages, *messages_in(response, "assistant")] if response else messages)
    scores = {key: record[key] for key in _SCORES if key in record}
    if isinstance(named := record.get("scores"), dict):
        scores |= named
    if isinstance(graded := record.get("reward_info"), dict):
        scores.setdefault("reward", graded.get("reward"))
    trace = Trace(
        "messages",
        steps,
        label=" ".join([str(record[key]) for key in _LABELS if key in record]),
        session=name_in(record, "session_id", "conversation_id", "thread_id"),
        task=name_in(record, "task_id", "instance_id"),
        agent=name_in(record, "agent", "agent_name"),
        model=name_in(request, "model"),
        at=read_time(first(record, "timestamp", "created_at")),
        scores=scores,
        may_go_on=not scores and bool(response or (steps[-1:] and not steps[-1].text)),
    )
    return [trace]
