"""Telling other programs of a workspace's events, as Standard Webhooks."""
