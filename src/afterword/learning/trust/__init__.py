"""What runs claimed, set beside what became of their work."""
