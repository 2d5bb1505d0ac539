"""The dashboard: one file for each page, with the forms that are on it."""
