"""The one door to the readers."""

from typing import Any

from afterword.frameworks import langgraph, openai_agents, pydantic_ai
from afterword.frameworks.result import AgentResult

READERS = (pydantic_ai.read, openai_agents.read, langgraph.read)


def read_result(value: Any) -> AgentResult | None:
    """None for a value of no known framework, or of a version whose shape differs."""
    if value is None or isinstance(value, str | int | float):
        return None
    for read in READERS:
        try:
            if result := read(value):
                return result
        except (AttributeError, KeyError, TypeError):
            continue
    return None
