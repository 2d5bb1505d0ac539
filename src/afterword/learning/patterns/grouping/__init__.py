"""Which notes tell the same trouble: vectors in, groups out."""
