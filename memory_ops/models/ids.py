"""Ids, digests and the time."""

import hashlib
import json
import secrets
import time
from datetime import UTC, datetime

_as_json = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def new_id() -> str:
    """32 hex digits that start with the time, so that new rows sit together in an index."""
    return f"{time.time_ns() // 1_000_000:012x}{secrets.token_hex(10)}"


def digest(value: object) -> str:
    """A hash of a JSON value. It is stored, so it must never change."""
    return hashlib.sha256(_as_json(value).encode()).hexdigest()[:32]


def now() -> datetime:
    return datetime.now(UTC)
