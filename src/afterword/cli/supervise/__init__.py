"""`afterword supervise`."""
