"""Copilot CLI as a writer. `none` matches no tool; an empty list would leave most of them."""

from afterword.hosts.one_shot import OneShot

ONE_SHOT = OneShot(
    (
        *("--silent", "--trust-folder", "--available-tools=none", "--disable-builtin-mcps"),
        *("--no-custom-instructions", "--no-auto-update", "--no-remote-export"),
    ),
    files={".github/copilot/settings.json": '{"disableAllHooks": true}'},
    records=("session-state/*/workspace.yaml",),
)
