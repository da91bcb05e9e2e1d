"""Work that a process does now and then."""

import threading
from collections.abc import Callable

import structlog

from memory_ops.models.errors import RemqError

log = structlog.get_logger()


class PeriodicTask:
    """Calls a function now and then, on a thread of its own, whatever it raises."""

    def __init__(self, name: str, seconds: float, do: Callable[[], object]) -> None:
        self._name, self._seconds, self._do = name, seconds, do
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"remq-{name}", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(timeout=10)

    def _run(self) -> None:
        last_problem = None
        while True:
            try:
                self._do()
                last_problem = None
            except RemqError as error:
                if error.code != last_problem:
                    log.warning("periodic_task_held_up", task=self._name, reason=str(error))
                last_problem = error.code
            except Exception:
                log.exception("periodic_task_crashed", task=self._name)
            if self._stopping.wait(self._seconds):
                return
