"""Which run the code that is running belongs to.

A context variable follows tasks, but not threads. So `Thread.start` and `ThreadPoolExecutor.submit`
are wrapped to pass the run on, as tracing libraries do. They pass nothing else on.
"""

import functools
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, ref

if TYPE_CHECKING:
    from remq._agent.open_runs import OpenRun


@dataclass(frozen=True)
class Caller:
    run: "OpenRun | None" = None
    thread: ref[threading.Thread] | None = None
    """Set if all that is known is that the run started this thread, which may serve others too."""
    was_submitted: bool = False
    since: float = -math.inf
    """When its thread started, by the monotonic clock."""


current: ContextVar["OpenRun | None"] = ContextVar("remq_run", default=None)
_of_threads: WeakKeyDictionary[threading.Thread, Caller] = WeakKeyDictionary()


def caller() -> Caller:
    if run := current.get():
        return Caller(run)
    thread = threading.current_thread()
    if thread is threading.main_thread():
        return _of_threads.get(thread, Caller(since=math.inf))  # nobody's worker
    return _of_threads.get(thread, Caller())


@functools.cache
def follow_threads() -> None:
    plain_start = threading.Thread.start
    plain_submit: Callable[..., Future[Any]] = ThreadPoolExecutor.submit

    @functools.wraps(plain_start)
    def start(self: threading.Thread) -> None:
        _of_threads.setdefault(self, Caller(caller().run, ref(self), since=time.monotonic()))
        plain_start(self)

    @functools.wraps(plain_submit)
    def submit(self: ThreadPoolExecutor, fn: Any, /, *args: Any, **kwargs: Any) -> Future[Any]:
        # Python 3.14's pool of interpreters is a subclass, and has to pickle its jobs.
        if type(self).__name__ != "InterpreterPoolExecutor":
            fn = functools.partial(_run_for, replace(caller(), was_submitted=True), fn)
        return plain_submit(self, fn, *args, **kwargs)

    threading.Thread.start = start  # type: ignore[method-assign]
    ThreadPoolExecutor.submit = submit  # type: ignore[method-assign,assignment]


def _run_for(submitter: Caller, job: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    thread = threading.current_thread()
    _of_threads[thread] = submitter
    try:
        return job(*args, **kwargs)
    finally:
        _of_threads[thread] = Caller()
