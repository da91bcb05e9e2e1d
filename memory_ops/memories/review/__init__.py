"""Holding back shared text that nobody has approved."""
