"""Gemini CLI as a writer. It has no flag for hooks or tools, so its folder's settings do that."""

from afterword.hosts.one_shot import OneShot

ONE_SHOT = OneShot(
    ("-e", "none", "--allowed-mcp-server-names", "none", "--policy", "none.toml"),
    files={
        ".gemini/settings.json": (
            '{"hooksConfig": {"enabled": false}, "tools": {"core": []},'
            ' "skills": {"enabled": false}}'
        ),
        "none.toml": '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n',
    },
    env={"GEMINI_CLI_TRUST_WORKSPACE": "true"},
    records=("tmp/*/.project_root", "history/*/.project_root"),
)
