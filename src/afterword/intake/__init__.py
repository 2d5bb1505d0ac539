"""Take evidence in from signals, the journal and transcripts, and share signals with a team."""
