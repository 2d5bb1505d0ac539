"""The command line. It only parses and renders; each feature's folder does the work."""
