"""Learn from the agents' own transcripts."""
