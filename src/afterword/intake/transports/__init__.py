"""The ways by which a signal travels, one file each."""
