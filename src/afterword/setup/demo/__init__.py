"""The loop, played in a temporary repository through the real code."""
