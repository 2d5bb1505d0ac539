"""Settings of what is learned from sessions themselves, beside their self-reports."""

from afterword.core.settings import Option

OBSERVE = Option(
    "history.observe",
    True,
    "Whether the hook records errors, what came next, short prompts, refusals and false claims.",
)
NUDGE = Option("history.nudge", True, "Whether you are told, weekly at most, that evidence waits.")
NUDGE_RUNS = Option("history.nudge_runs", 3, "How many runs with new evidence are worth telling.")
