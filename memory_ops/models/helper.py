"""A second thread, for work that can go on while the first waits for a model."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeVar

T = TypeVar("T")


class Helper:
    """It helps one caller at a time. With more callers, the cores have enough to do."""

    def __init__(self) -> None:
        self._taken = threading.Lock()
        self._thread = ThreadPoolExecutor(1, "remq-helper")

    @contextmanager
    def doing(self, work: Callable[[], T]) -> Iterator[Future[T] | None]:
        """The work is done when the block has ended. With None, it is left to the caller."""
        with ExitStack() as stack:
            done = None
            if self._taken.acquire(blocking=False):
                stack.callback(self._taken.release)
                with suppress(RuntimeError):  # it is closed, or the main thread has ended
                    done = self._thread.submit(work)
                    stack.callback(wait, [done])
            yield done

    def close(self) -> None:
        self._thread.shutdown(wait=False)
