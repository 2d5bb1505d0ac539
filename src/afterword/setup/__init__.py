"""Set a project up, examine it, and undo the set-up."""
