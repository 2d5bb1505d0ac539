"""`afterword patterns`."""
