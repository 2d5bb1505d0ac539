"""Skills and instruction files: where they are, who reads them, and where they came from."""
