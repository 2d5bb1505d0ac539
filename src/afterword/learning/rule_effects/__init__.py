"""The list of rules, and whether each changes what runs do."""
