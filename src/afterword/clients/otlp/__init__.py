"""OpenTelemetry over OTLP/HTTP."""
