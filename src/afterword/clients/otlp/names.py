"""Every name that we export or query.

Those under `gen_ai.` follow OpenTelemetry's semantic conventions v1.41.1, where they are still in
development. Ours are under `afterword.`.
"""

from typing import Literal, NamedTuple

Operation = Literal["task", "step", "model", "tool", "evaluate", "heal"]
SCOPE = "afterword"
PREFIX = "afterword."
SERVICE = "service.name"
SERVICE_VERSION = "service.version"
ERROR_TYPE = "error.type"

OPERATION = "gen_ai.operation.name"
WORKFLOW = "gen_ai.workflow.name"
AGENT = "gen_ai.agent.name"
TOOL = "gen_ai.tool.name"
TOOL_CALL_ID = "gen_ai.tool.call.id"
PROVIDER = "gen_ai.provider.name"
CONVERSATION = "gen_ai.conversation.id"
REQUEST_MODEL = "gen_ai.request.model"
OUTPUT_TYPE = "gen_ai.output.type"
RESPONSE_MODEL = "gen_ai.response.model"
RESPONSE_ID = "gen_ai.response.id"
FINISH_REASONS = "gen_ai.response.finish_reasons"
INPUT_TOKENS = "gen_ai.usage.input_tokens"
OUTPUT_TOKENS = "gen_ai.usage.output_tokens"
TOKEN_TYPE = "gen_ai.token.type"
INPUT_MESSAGES = "gen_ai.input.messages"
OUTPUT_MESSAGES = "gen_ai.output.messages"
TOOL_ARGUMENTS = "gen_ai.tool.call.arguments"
TOOL_RESULT = "gen_ai.tool.call.result"

EVALUATION_EVENT = "gen_ai.evaluation.result"
EVALUATION_NAME = "gen_ai.evaluation.name"
EVALUATION_SCORE = "gen_ai.evaluation.score.value"
EVALUATION_LABEL = "gen_ai.evaluation.score.label"
EVALUATION_EXPLANATION = "gen_ai.evaluation.explanation"

CALL_DURATION = "gen_ai.client.operation.duration"
TOKEN_USAGE = "gen_ai.client.token.usage"
STEP_DURATION = "afterword.agent.step_duration"
# The bucket boundaries that the conventions advise.
SECONDS_BUCKETS = tuple(0.01 * 2**power for power in range(14))
TOKEN_BUCKETS = tuple(4**power for power in range(14))

RUN_ID = "afterword.run_id"
STEP = "afterword.step"
BASIS = "afterword.basis"
HEALED = "afterword.healed"

INVOKE_WORKFLOW = "invoke_workflow"
INVOKE_AGENT = "invoke_agent"
CHAT = "chat"
EXECUTE_TOOL = "execute_tool"
EVALUATE = "afterword.evaluate"
HEAL = "afterword.heal"


class SpanName(NamedTuple):
    """What an operation is called, and the attribute that names what it works on."""

    operation: str
    subject: str


SPANS: dict[Operation, SpanName] = {
    "task": SpanName(INVOKE_WORKFLOW, WORKFLOW),
    "step": SpanName(INVOKE_AGENT, AGENT),
    "model": SpanName(CHAT, REQUEST_MODEL),
    "tool": SpanName(EXECUTE_TOOL, TOOL),
    "evaluate": SpanName(EVALUATE, STEP),
    "heal": SpanName(HEAL, STEP),
}
_STANDARD = {
    "provider": PROVIDER,
    "model": REQUEST_MODEL,
    "output_type": OUTPUT_TYPE,
    "response_model": RESPONSE_MODEL,
    "response_id": RESPONSE_ID,
    "finish_reason": FINISH_REASONS,
    "input_tokens": INPUT_TOKENS,
    "output_tokens": OUTPUT_TOKENS,
    "error": ERROR_TYPE,
}


def attribute(fact: str) -> str:
    """The exported name of one of the supervisor's facts."""
    return _STANDARD.get(fact) or PREFIX + fact
