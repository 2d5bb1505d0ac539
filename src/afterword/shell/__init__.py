"""Read a command line or a patch, and tell what it would run, read and write."""
