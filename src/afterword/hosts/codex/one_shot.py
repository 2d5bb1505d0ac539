"""Codex as a writer. No switch removes every tool, so it also keeps the read-only sandbox."""

from afterword.hosts.one_shot import OneShot

_FEATURES = ("hooks", "plugins", "apps", "shell_tool", "unified_exec", "view_image")
_FEATURES_OFF = (*_FEATURES, "multi_agent", "goals", "sleep_tool")
_SETTINGS = ("web_search=disabled", "agents.enabled=false", "project_doc_max_bytes=0")

ONE_SHOT = OneShot(
    (
        *("exec", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules"),
        *("--sandbox", "read-only", "--output-schema", "schema.json"),
        *(word for feature in _FEATURES_OFF for word in ("--disable", feature)),
        *(word for setting in _SETTINGS for word in ("-c", setting)),
        "-",
    )
)
