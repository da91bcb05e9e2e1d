"""Queries on webhooks. `memory_ops/ledger/outbox.py` has their tables."""
