"""`afterword signals`."""
