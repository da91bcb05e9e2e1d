"""Telling callers by their keys, without a trip to the ledger for each request."""

import math
import threading
import time
from dataclasses import dataclass

from memory_ops.ledger import keys
from memory_ops.ledger.database import Ledger
from memory_ops.lifecycle.keys import hashed
from memory_ops.models.caller import KEYLESS, Caller
from memory_ops.models.errors import Outage, RateLimited, Unauthorized
from memory_ops.models.keys import Key

FRESH_SECONDS = 2
"""How long another gateway may take to learn that a key was revoked, or the first one made."""
_WAIT_SECONDS = 10


@dataclass
class _Allowance:
    """A token bucket that holds one second's requests."""

    left: float
    at: float

    def take(self, per_second: float) -> None:
        now = time.monotonic()
        self.left = min(self.left + (now - self.at) * per_second, max(per_second, 1))
        self.at = now
        if self.left < 1:
            raise RateLimited(
                f"this key may make {per_second:g} requests a second "
                "(its own rate, or limits.requests_per_second)",
                retry_after=(1 - self.left) / per_second,
            )
        self.left -= 1


class Keyring:
    """Only `reload` blocks. The rest is for one thread: the gateway's event loop."""

    def __init__(self, ledger: Ledger, requests_per_second: float) -> None:
        self._ledger, self._requests_per_second = ledger, requests_per_second
        self._keys: dict[str, Key] = {}
        self._was_locked = False
        self._read_at = -math.inf
        self._reading = threading.Lock()
        self._allowances: dict[str, _Allowance] = {}

    def needs_reload(self, secret: str | None) -> bool:
        unknown = secret is not None and hashed(secret) not in self._keys
        return unknown or time.monotonic() > self._read_at + FRESH_SECONDS

    def reload(self) -> None:
        """One at a time, so that a slow read can't put old keys back. Those who wait share one."""
        asked_at = time.monotonic()
        if not self._reading.acquire(timeout=_WAIT_SECONDS):
            raise Outage("the ledger does not answer", code="ledger_unavailable")
        try:
            if self._read_at <= asked_at:
                began_at = time.monotonic()
                with self._ledger.read() as db:
                    found = keys.by_secret_hash(db)
                self._was_locked |= bool(found)
                self._keys, self._read_at = found, began_at
        finally:
            self._reading.release()

    def admit(self, secret: str | None) -> Caller:
        """Neither revoking the last key nor restoring a ledger that has none opens anything."""
        if not self._was_locked:
            return KEYLESS
        if secret is None:
            raise Unauthorized(
                "send a key as `Authorization: Bearer KEY`; the clients read REMQ_API_KEY"
            )
        key = self._keys.get(hashed(secret))
        if key is None or key.revoked_at:
            raise Unauthorized("this key is unknown or has been revoked")
        rate = key.requests_per_second or self._requests_per_second
        self._allowances.setdefault(key.name, _Allowance(max(rate, 1), time.monotonic())).take(rate)
        return Caller(key.name, key.role, frozenset(key.workspaces) if key.workspaces else None)
