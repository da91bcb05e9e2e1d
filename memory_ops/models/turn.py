"""Letting one thread of a kind compute at a time.

Busy threads hand Python's own lock over at every query. Each then runs on cold caches, so the same
work takes twice the CPU, and a transaction waits at every statement with its workspace locked.
"""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

_thread = threading.local()


class Turn:
    def __init__(self, longest_seconds: float = 0.1) -> None:
        """A thread that keeps it longer may be waiting for something, so the next goes on."""
        self._longest_seconds = longest_seconds
        self._guard = threading.Lock()
        self._holder: int | None = None
        self._since = 0.0
        self._line: deque[threading.Event] = deque()

    def take(self) -> None:
        woken = threading.Event()
        with self._guard:
            self._line.append(woken)
        while True:
            with self._guard:
                left = self._since + self._longest_seconds - time.monotonic()
                is_next = self._line[0] is woken
                if is_next and (self._holder is None or left <= 0):
                    self._line.popleft()
                    self._holder, self._since = threading.get_ident(), time.monotonic()
                    self._wake_the_next()
                    return
                woken.clear()
            woken.wait(left if is_next else None)

    def give(self) -> None:
        with self._guard:
            if self._holder == threading.get_ident():
                self._holder = None
                self._wake_the_next()

    def _wake_the_next(self) -> None:
        if self._line:
            self._line[0].set()


@contextmanager
def in_turn(turn: Turn | None) -> Iterator[None]:
    """With None, the thread gives its turn up, as it should around a model or a server."""
    before: Turn | None = getattr(_thread, "turn", None)
    _switch(before, turn)
    try:
        yield
    finally:
        _switch(turn, before)


def _switch(old: Turn | None, new: Turn | None) -> None:
    _thread.turn = new
    if old and old is not new:
        old.give()
    if new and old is not new:
        new.take()
