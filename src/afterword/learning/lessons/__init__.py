"""A lesson's life: its words, the edit that adds it, its proposal, and whether it worked."""
