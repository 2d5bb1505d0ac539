"""OpenCode, version 1."""
