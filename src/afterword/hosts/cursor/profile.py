"""What Cursor reads as instructions, and how it is run without a person."""

from afterword.hosts.profile import AGENTS, InstructionReader, Profile

# Cursor was not run: https://cursor.com/docs/context/rules
PROFILE = Profile(
    InstructionReader("cursor", "Cursor", (AGENTS,), flat=(AGENTS,)), skill_folder=".cursor/skills/"
)
