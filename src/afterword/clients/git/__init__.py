"""Read and write a repository's history without touching its checkout."""
