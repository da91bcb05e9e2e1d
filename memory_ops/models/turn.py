"""Letting one thread of a kind compute at a time.

Busy threads hand Python's own lock over at every query. Each then runs on cold caches, so the same
work takes twice the CPU, and a transaction waits at every statement with its workspace locked.
"""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

_thread = threading.local()


class _Waiter(NamedTuple):
    woken: threading.Event
    group: str | None


class Turn:
    def __init__(self, longest_seconds: float = 0.1, longest_in_a_group: float = 1) -> None:
        """A thread that keeps it longer may be waiting for something, so the next goes on.

        Threads of its own group would only wait for the same thing, so they are more patient.
        """
        self._longest_seconds, self._longest_in_a_group = longest_seconds, longest_in_a_group
        self._guard = threading.Lock()
        self._holder: int | None = None
        self._group: str | None = None
        self._since = 0.0
        self._line: deque[_Waiter] = deque()

    def take(self, group: str | None) -> None:
        me = _Waiter(threading.Event(), group)
        with self._guard:
            self._line.append(me)
            if group != self._group:
                self._wake_the_next()
        try:
            while (seconds := self._try_to_take(me)) != 0:
                me.woken.wait(seconds)
        finally:
            with self._guard:
                self._line.remove(me)
                self._wake_the_next()

    def give(self) -> None:
        with self._guard:
            if self._holder == threading.get_ident():
                self._holder = None
                self._wake_the_next()

    def _try_to_take(self, me: _Waiter) -> float | None:
        """Returns 0 if it has, or else how long to wait unless it is woken."""
        with self._guard:
            me.woken.clear()
            if self._line[0] is not me:
                return None
            is_one_group = self._group and all(its.group == self._group for its in self._line)
            longest = self._longest_in_a_group if is_one_group else self._longest_seconds
            left = self._since + longest - time.monotonic()
            if self._holder is not None and left > 0:
                return left
            self._holder, self._group = threading.get_ident(), me.group
            self._since = time.monotonic()
            return 0

    def _wake_the_next(self) -> None:
        if self._line:
            self._line[0].woken.set()


_Held = tuple[Turn | None, str | None]


@contextmanager
def in_turn(turn: Turn | None, group: str | None = None) -> Iterator[None]:
    """With None, the thread gives its turn up, as it should around a model or a server."""
    before: _Held = getattr(_thread, "held", (None, None))
    _switch(before, (turn, group))
    try:
        yield
    finally:
        _switch((turn, group), before)


def _switch(old: _Held, new: _Held) -> None:
    _thread.held = new
    (given, _), (taken, group) = old, new
    if given and given is not taken:
        given.give()
    if taken and given is not taken:
        taken.take(group)
