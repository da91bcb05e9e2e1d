"""Keeping all workers together within the provider's request and token rates."""

import random
import time

from limits import RateLimitItem, RateLimitItemPerMinute
from limits.errors import StorageError
from limits.storage import MemoryStorage, RedisStorage, Storage
from limits.strategies import SlidingWindowCounterRateLimiter

from memory_ops.models.errors import Outage
from memory_ops.models.ids import digest
from memory_ops.settings.llm import LLMSettings
from memory_ops.settings.redis_url import read_redis_url


def open_counts(redis_url: str | None) -> Storage:
    """Where calls are counted: in Redis, unless this process is the only one."""
    if redis_url is None:
        return MemoryStorage()
    pool = read_redis_url(redis_url).client(timeout=2).connection_pool
    return RedisStorage("redis://", connection_pool=pool, wrap_exceptions=True)


class RateLimiter:
    def __init__(self, settings: LLMSettings, counts: Storage | None = None) -> None:
        self._settings = settings
        self._window = SlidingWindowCounterRateLimiter(counts or MemoryStorage())

    def wait(self, tokens: int) -> None:
        """Return once a request of so many tokens may be sent."""
        give_up_at = time.monotonic() + 60 + self._settings.timeout_seconds
        for setting, cost in (("requests_per_minute", 1), ("tokens_per_minute", tokens)):
            rate = getattr(self._settings, setting)
            while rate and not self._take(RateLimitItemPerMinute(rate), setting, min(cost, rate)):
                if time.monotonic() > give_up_at:
                    raise Outage(f"llm.{setting} left no room for this call", code="llm_paced")
                time.sleep(random.uniform(0.1, 0.5))

    def _take(self, limit: RateLimitItem, setting: str, cost: int) -> bool:
        # Hashed, since an address may hold a secret.
        names = ("remq", digest([self._settings.base_url, self._settings.model]), setting)
        try:
            return self._window.hit(limit, *names, cost=cost)
        except StorageError as error:
            # Counting alone instead would multiply the rate by the number of processes.
            raise Outage(
                f"llm.{setting} is counted in Redis, which cannot be used: {error.storage_error}",
                code="broker_unavailable",
            ) from error
