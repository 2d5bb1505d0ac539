"""Clients of outside services: HTTP, git, forges, language models and OTLP."""
