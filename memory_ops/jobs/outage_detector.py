"""Telling an endpoint that is down from a part that it can't cope with."""

import threading

from memory_ops.models.errors import Outage, RetryableError

_PARTS_IN_AN_OUTAGE = 3
_UNANSWERED = {
    f"{endpoint}_{cause}"
    for endpoint in ("llm", "embedding")
    for cause in ("server_error", "timeout", "connection_lost")
}


class OutageDetector:
    """One 500 or timeout may be the part's fault. Several parts in a row make it the endpoint's."""

    def __init__(self) -> None:
        self._part_ids: set[str] = set()
        self._lock = threading.Lock()

    def judge(self, part_id: str, error: Exception) -> Exception:
        if not (isinstance(error, RetryableError) and error.code in _UNANSWERED):
            return error
        with self._lock:
            if len(self._part_ids) < _PARTS_IN_AN_OUTAGE:
                self._part_ids.add(part_id)
            if len(self._part_ids) < _PARTS_IN_AN_OUTAGE:
                return error
        return Outage(str(error), code=error.code, retry_after=error.retry_after)

    def end(self) -> None:
        with self._lock:
            self._part_ids.clear()
