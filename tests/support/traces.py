"""One script of a run, written out in each trace format.

A script is a list of `("system" | "user" | "say", text)` and `("call", name, arguments, result)`.
A result that is a `Raised` is flagged as an error, in the formats that have a flag.
"""

import json

TRACE_ID = "5b8efff798038103d269b633813fc60c"
START = 1_760_000_000
ROLES = {"system": "system", "user": "user", "say": "assistant"}


class Raised(str):
    pass


def refund(order="A1001", answer="I could not refund it, so I sent a voucher."):
    """Three calls, of which the second fails."""
    return [
        ("user", f"Refund order {order}."),
        ("call", "find_order", {"order": order}, "paid by card"),
        (
            "call",
            "issue_refund",
            {"order": order},
            Raised(f"Error: the card of {order} has expired"),
        ),
        ("call", "send_voucher", {"order": order}, "sent"),
        ("say", answer),
    ]


def _messages(script, text, call):
    turns = (
        call(f"call_{n}", *rest) if kind == "call" else [text(ROLES[kind], *rest)]
        for n, (kind, *rest) in enumerate(script)
    )
    return [message for turn in turns for message in turn]


def _plain(role, text):
    return {"role": role, "content": text}


def openai(script):
    def call(id, name, arguments, result):
        function = {"name": name, "arguments": json.dumps(arguments)}
        calls = [{"id": id, "type": "function", "function": function}]
        yield {"role": "assistant", "content": None, "tool_calls": calls}
        yield {"role": "tool", "tool_call_id": id, "content": result}

    return _messages(script, _plain, call)


def responses(script):
    def call(id, name, arguments, result):
        yield {
            "type": "function_call",
            "call_id": id,
            "name": name,
            "arguments": json.dumps(arguments),
        }
        yield {"type": "function_call_output", "call_id": id, "output": result}

    return _messages(script, _plain, call)


def anthropic(script):
    def call(id, name, arguments, result):
        use = {"type": "tool_use", "id": id, "name": name, "input": arguments}
        yield {"role": "assistant", "content": [use]}
        block = {"type": "tool_result", "tool_use_id": id, "is_error": isinstance(result, Raised)}
        yield {"role": "user", "content": [block | {"content": [{"type": "text", "text": result}]}]}

    return _messages(script, _plain, call)


def inspect_log(script, value="I"):
    def call(id, name, arguments, result):
        calls = [{"id": id, "function": name, "arguments": arguments}]
        yield {"role": "assistant", "content": "", "tool_calls": calls}
        error = {"content": "", "error": {"type": "unknown", "message": result}}
        told = error if isinstance(result, Raised) else {"content": result}
        yield {"role": "tool", "tool_call_id": id, "function": name} | told

    sample = {"id": 1, "epoch": 1, "messages": _messages(script, _plain, call)}
    sample["scores"] = {"includes": {"value": value}}
    return {"version": 2, "eval": {"task": "refunds", "model": "m"}, "samples": [sample]}


def atif(script):
    steps = []
    for number, (kind, *rest) in enumerate(script):
        step = {"step_id": number + 1, "source": kind if kind in ("user", "system") else "agent"}
        if kind == "call":
            call = {"tool_call_id": f"c{number}", "function_name": rest[0], "arguments": rest[1]}
            step |= {"tool_calls": [call], "observation": {"results": [{"content": rest[2]}]}}
        steps.append(step | {"message": "" if kind == "call" else rest[0]})
    return {
        "schema_version": "ATIF-v1.4",
        "session_id": "s",
        "agent": {"name": "a"},
        "steps": steps,
    }


def _turns(script, write):
    """For each model call: its number, the history, its output, and the tool call that follows."""
    for number, step in enumerate(script):
        if step[0] in ("call", "say"):
            history = write(script[:number])
            output = write(script[: number + 1])[len(history)]
            yield number, history, output, step[1:] if step[0] == "call" else None


def _span(trace_id, number, name, attributes, error=None):
    """Number 0 is the root."""
    span = {"traceId": trace_id, "spanId": f"{number + 1:016x}", "name": name}
    span |= {"parentSpanId": f"{1:016x}"} if number else {}
    span |= {"startTimeUnixNano": str((START + number) * 10**9), "attributes": attributes}
    return span | {"status": {"code": 2, "message": error} if isinstance(error, Raised) else {}}


def _parts(script):
    def text(role, content):
        return {"role": role, "parts": [{"type": "text", "content": content}]}

    def call(id, name, arguments, result):
        asked = {"type": "tool_call", "id": id, "name": name, "arguments": arguments}
        yield {"role": "assistant", "parts": [asked]}
        yield {
            "role": "tool",
            "parts": [{"type": "tool_call_response", "id": id, "response": result}],
        }

    return _messages(script, text, call)


def genai_spans(script, trace_id=TRACE_ID):
    """In the order in which they end."""
    spans = []
    for n, history, output, call in _turns(script, _parts):
        told = {"input.messages": json.dumps(history), "output.messages": json.dumps([output])}
        told |= {"operation.name": "chat", "request.model": "m"}
        spans.append(
            _span(trace_id, 2 * n + 1, "chat m", {f"gen_ai.{k}": v for k, v in told.items()})
        )
        if call:
            name, arguments, result = call
            told = {
                "operation.name": "execute_tool",
                "tool.name": name,
                "tool.call.id": f"call_{n}",
            }
            told |= {"tool.call.arguments": json.dumps(arguments), "tool.call.result": str(result)}
            attributes = {f"gen_ai.{key}": value for key, value in told.items()}
            spans.append(_span(trace_id, 2 * n + 2, f"execute_tool {name}", attributes, result))
    root = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "support"}
    return [*spans, _span(trace_id, 0, "invoke_agent support", root)]


def _flat(value, prefix):
    if not isinstance(value, (dict, list)):
        return {} if value is None else {prefix: str(value)}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, item in items for k, v in _flat(item, f"{prefix}.{key}").items()}


def numbered_spans(script):
    return [
        _span(
            TRACE_ID,
            n,
            "chat",
            _flat(history, "gen_ai.prompt") | _flat([output], "gen_ai.completion"),
        )
        for n, history, output, _ in _turns(script, openai)
    ]


def event_logs(script):
    records = []
    for n, history, output, _ in _turns(script, openai):
        events = [(f"gen_ai.{m['role']}.message", m) for m in history]
        for order, (name, body) in enumerate([*events, ("gen_ai.choice", {"message": output})]):
            ids = {"traceId": TRACE_ID, "spanId": f"{n:016x}", "eventName": name}
            records.append(
                ids | {"timeUnixNano": (START + n) * 10**9 + order, "body": _typed(body)}
            )
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}


def openinference_spans(script, trace_id=TRACE_ID):
    """The tools' spans have no call's id, and no model call is traced."""
    spans = []
    for n, (kind, *call) in enumerate(script):
        if kind == "call":
            told = {"openinference.span.kind": "TOOL", "tool.name": call[0]}
            told |= {"input.value": json.dumps(call[1]), "output.value": str(call[2])}
            spans.append(_span(trace_id, n, call[0], told, call[2]))
    told = {"openinference.span.kind": "AGENT", "input.value": script[0][1]}
    return [*spans, _span(trace_id, 0, "agent", told | {"output.value": script[-1][1]})]


def _typed(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": _pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(_typed, value))}}
    return (
        {}
        if value is None
        else {"doubleValue" if isinstance(value, float) else "stringValue": value}
    )


def _pairs(attributes):
    return [{"key": key, "value": _typed(value)} for key, value in attributes.items()]


def otlp(spans):
    typed = [span | {"attributes": _pairs(span["attributes"])} for span in spans]
    return {"resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": typed}]}]}


def _time(number):
    return f"2025-10-09T08:{number // 60:02}:{number % 60:02}Z"


def langfuse(script, tool_type="TOOL", scores=()):
    observations = []
    for n, history, output, call in _turns(script, openai):
        told = {"type": "GENERATION", "name": "chat", "input": history, "output": output}
        observations.append(told | {"id": f"g{n}", "startTime": _time(2 * n)})
        if call:
            told = {"type": tool_type, "name": call[0], "input": call[1], "output": call[2]}
            told |= (
                {"level": "ERROR", "statusMessage": call[2]} if isinstance(call[2], Raised) else {}
            )
            observations.append(told | {"id": f"t{n}", "startTime": _time(2 * n + 1)})
    trace = {"id": TRACE_ID, "input": script[0][1], "output": script[-1][1]}
    trace["scores"] = [{"name": name, "value": value} for name, value in dict(scores).items()]
    return {"trace": trace, "observations": observations[::-1]}


def langsmith(script, feedback=None):
    """A `post` and a `patch` for each run."""
    root = {"run_type": "chain", "name": "agent", "inputs": {"input": script[0][1]}}
    runs = [(root, {"outputs": {"output": script[-1][1]}, "feedback_stats": feedback})]
    for _, name, arguments, result in (step for step in script if step[0] == "call"):
        start = {"run_type": "tool", "name": name, "inputs": arguments}
        is_raised = isinstance(result, Raised)
        runs.append((start, {"error": result} if is_raised else {"outputs": {"output": result}}))
    rows = []
    for n, (start, end) in enumerate(runs):
        ids = {"id": f"r{n}", "trace_id": "r0", "dotted_order": f"{n}"}
        ids["parent_run_id"] = "r0" if n else None
        rows += [ids | start | {"start_time": _time(n)}, ids | end]
    return rows
