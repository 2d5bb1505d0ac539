"""Settings of the hook: what it records, and when it speaks."""

from afterword.core.settings import Option

CHECKPOINT = Option(
    "checkpoint",
    "auto",
    "When a run is asked for its self-report. With a person present, auto asks only after "
    "trouble or in the sample; always asks every run that changed something.",
    choices=("auto", "always", "never"),
    env="AFTERWORD_CHECKPOINT",
)
SAMPLE = Option("hook.sample", 0.1, "The share of untroubled runs asked with a person present.")
MAX_TURNS = Option("hook.max_turns", 2, "The most turns that auto adds to one session.")
ENABLED = Option("hook.enabled", True, "Whether the hook does anything here.")
RECORD = Option("hook.record", True, "Whether runs are recorded. Without it only signs remain.")
BRIEFING = Option("hook.briefing", True, "Whether a session starts with what earlier runs learned.")
CLAIMS = Option("hook.claims", True, "Whether the final message is checked against the tool log.")
LESSONS = Option("hook.lessons", True, "Whether an approved lesson is said when its error comes.")
