"""Values that a forked child must not inherit: connections, locks, threads and their queues."""

import os
from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")

_forks = 0


def this_process() -> tuple[int, int]:
    """A pid can come round again, and a server written in C may fork without Python's hooks."""
    return os.getpid(), _forks


def after_fork(hook: Callable[[], None]) -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=hook)


class PerProcess(Generic[T]):
    """Calling it gives this process's value, which is made on first use.

    It takes no lock, since a fork could find that held. So two threads may both call `make`, and
    one result is dropped. The parent's value is kept, so that no finalizer touches what it holds.
    """

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._values: dict[tuple[int, int], T] = {}

    def __call__(self) -> T:
        process = this_process()
        if process not in self._values:
            self._values.setdefault(process, self._make())
        return self._values[process]


class per_process(Generic[T]):
    """Like `functools.cached_property`, with a value for each process."""

    def __init__(self, make: Callable[[Any], T]) -> None:
        self._make = make

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]  # only introspection asks the class
        values: dict[object, T] = vars(instance).setdefault("_per_process", {})
        key = self, this_process()
        if key not in values:
            values.setdefault(key, self._make(instance))
        return values[key]


def _count_the_fork() -> None:
    global _forks
    _forks += 1


after_fork(_count_the_fork)
