"""Where signals go. Nothing leaves the machine until one of these is set."""

from afterword.core.settings import Option

API = Option(
    "share.api",
    "",
    "The address of `afterword serve`, or of another Agent Signals service. Its token comes from "
    "AFTERWORD_API_TOKEN, and one for reading from AFTERWORD_API_READ_TOKEN.",
    env="AFTERWORD_API_URL",
    guarded=True,
)
TRACKER = Option(
    "share.tracker",
    False,
    "File signals as issues on the forge, when there is no API or it cannot be reached.",
    env="AFTERWORD_SHARE_TRACKER",
    guarded=True,
)
GIT = Option(
    "share.git",
    "",
    "A remote's name, or a repository's URL or path, that holds signals on a branch.",
    env="AFTERWORD_SHARE_GIT",
    guarded=True,
)
GIT_BRANCH = Option(
    "share.git_branch",
    "afterword-signals",
    "The branch that holds them.",
    env="AFTERWORD_SHARE_GIT_BRANCH",
    guarded=True,
)
FOLDER = Option(
    "share.folder",
    "",
    "A shared folder that gets a copy of each signal.",
    env="AFTERWORD_SHARE_FOLDER",
    guarded=True,
)
OTEL = Option(
    "share.otel",
    False,
    "Send each signal as an OpenTelemetry event to the collector in `telemetry.endpoint`.",
    env="AFTERWORD_SHARE_OTEL",
    guarded=True,
)
ADAPTER = Option(
    "share.adapter",
    "",
    "Your own transport, as `package.module:Name` or `path/to/file.py:Name`.",
    env="AFTERWORD_SHARE_ADAPTER",
    guarded=True,
    code=lambda value: [place for place in value.rsplit(":", 1)[:-1] if place.endswith(".py")],
)
ERRORS = Option(
    "share.errors",
    False,
    "Also send the masked error lines that sessions met, and the commands that mended them.",
    env="AFTERWORD_SHARE_ERRORS",
    guarded=True,
)
WEBHOOK = Option(
    "escalation.webhook",
    "",
    "An address that is told of each blocking escalation at once. It is often a secret, so "
    "prefer the variable.",
    env="AFTERWORD_WEBHOOK_URL",
    guarded=True,
)
ESCALATE_TO_TRACKER = Option(
    "escalation.tracker",
    False,
    "Open an issue for each blocking escalation at once. `share.tracker` implies it.",
    env="AFTERWORD_ESCALATE_TO_TRACKER",
    guarded=True,
)

TRANSPORTS = (API, TRACKER, GIT, FOLDER, OTEL, ADAPTER, WEBHOOK, ESCALATE_TO_TRACKER)
