"""Runs that arrive as OpenTelemetry spans, a few at a time."""
