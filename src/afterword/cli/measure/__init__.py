"""`afterword measure`."""
