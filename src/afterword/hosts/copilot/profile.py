"""What Copilot CLI reads as instructions, and how it is run without a person."""

from afterword.hosts.profile import AGENTS, InstructionReader, Preset, Profile

COPILOT = ".github/copilot-instructions.md"

PROFILE = Profile(
    InstructionReader(
        "copilot",
        "Copilot",
        (COPILOT, AGENTS, "CLAUDE.md", "GEMINI.md"),
        (COPILOT,),
        flat=("GEMINI.md",),
    ),
    skill_folder=".github/skills/",
    trial=Preset(
        ("--allow-all-tools", "--silent", "--no-auto-update"), {"COPILOT_ALLOW_ALL": "true"}
    ),
)
