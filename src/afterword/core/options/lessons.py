"""Settings of lessons and proposals."""

from afterword.core.settings import Option

MAX_COUNT = Option("lessons.max_count", 15, "The most lessons that one file may hold.")
MAX_CHARACTERS = Option(
    "lessons.max_characters", 6_000, "The most characters that one file's lessons may take."
)
REST_DAYS = Option(
    "lessons.rest_days", 30, "Days after a lesson was removed in which it is not proposed again."
)
BUDGET = Option("lessons.budget", 40_000, "The most tokens that a writer's prompt may take.")
WRITER_TIMEOUT = Option(
    "lessons.writer_timeout",
    300.0,
    "Seconds to wait for a writer's answer.",
    env="AFTERWORD_WRITER_TIMEOUT",
)
