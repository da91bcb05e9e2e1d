"""What a check reports, and running checks side by side within one deadline."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Literal

from memory_ops.models.errors import RemqError

Status = Literal["ok", "warning", "fault", "skipped"]


@dataclass(frozen=True)
class Finding:
    status: Status
    detail: str
    remedy: str | None = None


NO_LLM = Finding("ok", "none is set, so memories are extracted by code")


class Checks:
    """A check that raises or hangs is a fault, with the remedy that it was started with."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._give_up_at = time.monotonic() + seconds
        self._started: dict[str, tuple[Future[Finding], str]] = {}

    def start(self, name: str, check: Callable[[], Finding], remedy: str) -> None:
        future: Future[Finding] = Future()

        def run() -> None:
            try:
                future.set_result(check())
            except RemqError as error:
                future.set_result(Finding("fault", str(error), remedy))
            except Exception as error:  # noqa: BLE001 (the other checks must go on)
                future.set_result(Finding("fault", f"{type(error).__name__}: {error}", remedy))

        self._started[name] = future, remedy
        threading.Thread(target=run, name=f"remq-check-{name}", daemon=True).start()

    def finding(self, name: str, share_of_time: float = 1) -> Finding:
        future, remedy = self._started[name]
        left = self._give_up_at - time.monotonic() - (1 - share_of_time) * self._seconds
        try:
            return future.result(max(left, 0))
        except TimeoutError:
            detail = f"no answer within {self._seconds:g} s"
            return Finding("fault", detail, f"{remedy} If it is only slow, raise --timeout.")

    def findings(self) -> dict[str, Finding]:
        return {name: self.finding(name) for name in self._started}
