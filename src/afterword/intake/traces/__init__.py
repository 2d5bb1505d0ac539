"""Recorded runs of any agent: read as steps, checked, and kept as outlines."""
