"""What Codex reads as instructions, and how it is run without a person."""

from afterword.hosts.profile import AGENTS, InstructionReader, Preset, Profile

OVERRIDE = "AGENTS.override.md"
# The default of `project_doc_max_bytes`.
CODEX_BYTES = 32 * 1024

PROFILE = Profile(
    InstructionReader(
        "codex", "Codex", (OVERRIDE,), (OVERRIDE,), AGENTS, flat=(OVERRIDE, AGENTS), new_name=AGENTS
    ),
    skill_folder=".codex/skills/",
    trial=Preset(("exec", "--sandbox", "workspace-write", "--ephemeral", "-")),
)
