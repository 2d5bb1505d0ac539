"""`afterword rules`."""
