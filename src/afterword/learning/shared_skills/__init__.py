"""Many machines and many repositories: set-up, and skills that are kept elsewhere."""
