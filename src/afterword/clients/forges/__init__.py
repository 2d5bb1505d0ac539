"""Pull requests and issues: one file for each forge."""
