"""The sources of evidence. Each module is a `Source`."""
