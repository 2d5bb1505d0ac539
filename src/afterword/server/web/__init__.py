"""Pages: the self-contained report, and with the `server` extra the API and dashboard."""
