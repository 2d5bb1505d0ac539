"""What OpenCode reads as instructions, and how it is run without a person."""

from afterword.hosts.profile import AGENTS, InstructionReader, Preset, Profile

PROFILE = Profile(
    InstructionReader(
        "opencode", "OpenCode", (AGENTS,), fallback="CLAUDE.md", flat=(AGENTS, "CLAUDE.md")
    ),
    skill_folder=".opencode/skills/",
    trial=Preset(("run",)),
)
