"""Claude Code as a writer. `--bare` would do as well, but it ignores a subscription's login."""

from afterword.hosts.one_shot import OneShot

ONE_SHOT = OneShot(
    ("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence")
)
