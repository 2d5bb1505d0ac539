"""`afterword review`."""
