"""What Gemini CLI reads as instructions, and how it is run without a person."""

from afterword.hosts.profile import InstructionReader, Preset, Profile

GEMINI = "GEMINI.md"

PROFILE = Profile(
    InstructionReader("gemini", "Gemini CLI", (GEMINI,), (GEMINI,), keeps_full_stop=True),
    skill_folder=".gemini/skills/",
    trial=Preset(("--approval-mode", "yolo"), {"GEMINI_CLI_TRUST_WORKSPACE": "true"}),
    project_variable="GEMINI_PROJECT_DIR",
)
