"""Plain words for the names that the protocol and the store use."""

WORDS = {
    # A note's field.
    "what_worked": "what worked",
    "what_was_hard": "what was hard",
    "skill_gap": "missing from the skill",
    "tsg_gap": "missing from the docs",
    "improvisation": "a workaround",
    "recurring_pattern": "seen before",
    "environment_blockers": "blocked by the environment",
    "remember": "a person's rule",
    "tsg_alignment": "fit with the docs",
    # A pattern's state.
    "watching": "only watched",
    "detected": "undecided",
    "in-progress": "fix under way",
    "verifying": "checking the fix",
    "wont-fix": "dismissed",
    # A task's status, and what was decided of an attempt.
    "manual_mode": "needs a person",
    "success": "succeeded",
    "continue": "passed",
    "retry": "rejected",
    "manual": "rejected",
    # Which runs a list shows.
    "paired": "claimed and graded",
    "reported": "with a self-report",
    "lost": "no self-report",
    "lost_graded": "graded, with no self-report",
    "ungraded": "not graded",
    "assessed": "reported or escalated",
    "scored": "with a claim",
    "handoffs": "hand-offs",
    "recovered": "hand-offs that were rated",
    "handed_over": "hand-offs, claimed and rated",
    "before": "before the fix",
    "after": "since the fix",
    "before_hits": "met it before the fix",
    "after_hits": "met it since the fix",
    # Measurements.
    "execution_errors_present": "some trials failed to run",
    "invalid_provider_version": "another model answered",
    "non_inferior": "no worse",
    "not_established": "no clear difference",
    "confirmatory": "declared in advance",
}


def plain(name: str) -> str:
    return WORDS.get(name, name.replace("_", " "))
