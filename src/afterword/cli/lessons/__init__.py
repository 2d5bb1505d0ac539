"""`afterword lessons`."""
