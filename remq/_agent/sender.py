"""Requests made off the agent's thread, so that the agent decides how long it waits."""

import atexit
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakSet

import httpx

from memory_ops.models.errors import CallerError, QueueFull, RemqError, RetryableError, TooLarge
from memory_ops.models.ids import digest
from memory_ops.models.jobs import Job
from remq._agent.items import Item, request_for
from remq._agent.spool import Entry, Spool, log
from remq._client.exchange import Steps
from remq._per_process import PerProcess

T = TypeVar("T")
_Queue = tuple[bool, str]
"""Whether it holds calls, and its workspace. Runs sort first, since an agent waits for each."""

_CALLS_IN_A_REQUEST = 256
_BYTES_IN_A_REQUEST = 512 * 1024
_GATHER_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 30
_REQUEST_SECONDS = 30
_TIDY_SECONDS = 3_600
_BACKLOG_WAIT_SECONDS = 8
_LONGEST_CLOSE_SECONDS = 30


class BackgroundSender:
    """Sends a process's items in order, and keeps each until it is accepted or refused."""

    def __init__(self, http: Callable[[], httpx.Client], spool: Spool, wait_seconds: float) -> None:
        self.wait_seconds = wait_seconds
        """The seconds that an agent waits, unless it says otherwise."""
        self.spool = spool
        self._http = http
        self._changed = threading.Condition()
        self._queues: dict[_Queue, dict[Entry, None]] = {}
        self._held: set[Entry] = set()
        self._first_tries: dict[Entry, Future[Job | None]] = {}
        self._scored_by: dict[tuple[str, str | None], float] = {}
        self._strikes: Counter[Entry] = Counter()
        self._tools: WeakSet[object] = WeakSet()
        self._preparing: WeakSet[threading.Thread] = WeakSet()
        self._thread: threading.Thread | None = None
        self._hurried = self._closing = self._closed = self._failing = False
        self._delivered = 0
        self._tidy_at = 0.0

    def ask(self, steps: Steps[T]) -> Future[T]:
        """One try, in a thread of its own: a socket's timeout doesn't bound a slow answer."""
        answer: Future[T] = _uncancellable()

        def work() -> None:
            try:
                answer.set_result(self._try_once(steps))
            except Exception as error:  # noqa: BLE001 (whoever waits reports it)
                answer.set_exception(error)

        threading.Thread(target=work, name="remq-request", daemon=True).start()
        return answer

    def send_run(self, prepare: Callable[[], Item | None], in_a_thread: bool) -> Future[Job | None]:
        """The job, if the first try makes one. More tries follow if Remq was down."""
        first_try: Future[Job | None] = _uncancellable()

        def work() -> None:
            try:
                entry = self.hold(item) if (item := prepare()) else None
            except Exception as error:  # noqa: BLE001 (whoever waits reports it)
                first_try.set_exception(error)
                return
            with self._changed:
                if entry and not self._closing:
                    self._first_tries[entry] = first_try
                    self._hurried = True
                    self._changed.notify()
                else:
                    first_try.set_result(None)
                self.release(entry)

        if in_a_thread:
            # No daemon, so that an exit waits until the run is on disk.
            thread = threading.Thread(target=work, name="remq-prepare", daemon=False)
            with suppress(RuntimeError), self._changed:  # Python is exiting
                thread.start()
                self._preparing.add(thread)
                return first_try
        work()
        return first_try

    def hold(self, item: Item) -> Entry | None:
        """Keep an item that may yet change. If this process ends, it is sent as it is."""
        entry = self.spool.put(item)
        with self._changed:
            if self._closing:
                self._report_unsent([entry] if entry else [])
            elif entry:
                self._held.add(entry)
                _senders().add(self)
        return entry

    def release(self, entry: Entry | None, instead: Item | None = None) -> None:
        """Send a held item, or a better form of it."""
        if instead and entry in self._held and (better := self.hold(instead)):
            with self._changed:
                self._held.discard(entry)
            self.spool.remove(entry)
            entry = better
        with self._changed:
            if entry in self._held:
                self._held.remove(entry)
                self._queues.setdefault(_queue_of(entry), {})[entry] = None
                self._start()

    def resume(self) -> None:
        """Send what earlier processes have left, if there is any."""
        if self.spool.has_items():
            with self._changed:
                self._start()

    def watch_for(self, tool: object) -> None:
        """While a decorated tool exists, a child process may call it and then be killed."""
        with self._changed:
            self._tools.add(tool)
            self._start()

    def close(self) -> None:
        """Send all that waits, for as long as the gateway keeps taking it."""
        with self._changed:
            preparing = list(self._preparing)
        for each in preparing:
            each.join()
        self.resume()
        with self._changed:
            if self._closing:
                return
            for entry in list(self._held):
                self.release(entry)
            self._closing = self._hurried = True
            self._changed.notify()
            thread, wait_seconds = self._thread, self.wait_seconds
            if not self._failing and len(self._waiting()) > _CALLS_IN_A_REQUEST:
                wait_seconds = max(wait_seconds, _BACKLOG_WAIT_SECONDS)
        give_up_at, delivered = time.monotonic() + _LONGEST_CLOSE_SECONDS, None
        while thread and delivered != self._delivered and time.monotonic() < give_up_at:
            delivered = self._delivered
            thread.join(wait_seconds)
        with self._changed:
            self._closed, unsent = True, self._waiting()
            self._tell(unsent, None)
        self.spool.release()
        self._report_unsent(unsent)

    def _report_unsent(self, entries: list[Entry]) -> None:
        if kept := [entry.folder for entry in entries if entry.folder]:
            log.warning(
                "%d run(s) or tool call(s) are not sent to Remq yet. They wait in %s for the "
                "next client",
                len(kept),
                kept[0],
            )
        if lost := sum(entry.content is not None for entry in entries):
            log.warning("The client closed with %d run(s) or tool call(s) lost to Remq", lost)

    def _start(self) -> None:
        if self._thread is None and not self._closing:
            _senders().add(self)
            thread = threading.Thread(target=self._work, name="remq-send", daemon=True)
            with suppress(RuntimeError):  # Python is exiting, and the spool keeps the items
                thread.start()
                self._thread = thread

    def _work(self) -> None:
        pause = _GATHER_SECONDS
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._hurried, pause)
                self._hurried, is_last_round = False, self._closing
            try:
                self._take_over()
                self._failing = not self._send_all()
            except Exception as error:  # noqa: BLE001 (the thread must outlive any one round)
                self._report_trouble(error)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS) if self._failing else _GATHER_SECONDS
            with self._changed:
                if not self._hurried:
                    self._tell(list(self._first_tries), None)
                if is_last_round or not (self._queues or self._tools or self._closing):
                    self._thread = None
                    return

    def _take_over(self) -> None:
        if self._closed:
            return
        if time.monotonic() >= self._tidy_at:
            self._tidy_at = time.monotonic() + _TIDY_SECONDS
            self.spool.tidy()
        if adopted := self.spool.adopt():
            with self._changed:
                entries = sorted([*adopted, *self._waiting()], key=lambda e: e.label.written_ns)
                self._queues = {}
                for entry in entries:
                    self._queues.setdefault(_queue_of(entry), {})[entry] = None

    def _send_all(self) -> bool:
        """One round. False if something is left to try again."""
        # A queue at a time, since a limit that one workspace has reached spares the others.
        stopped: set[_Queue] = set()
        passed_over: set[Entry] = set()
        new_faults = 0
        while not self._closed and (batch := self._next_batch(stopped, passed_over)):
            try:
                self._finish(batch, self._send(batch))
            except RemqError as error:
                if _is_refusal(error) and len(batch) == 1:
                    log.warning("Remq refused 1 %s: %s", batch[0].label.kind, error)
                    self._finish(batch, None)
                elif _is_refusal(error):
                    self._strikes.update(batch)
                elif isinstance(error, RetryableError | CallerError):
                    self._report_trouble(error)
                    stopped.add(_queue_of(batch[0]))
                else:
                    # A 500 may be the server's fault or this batch's, so the next gets its turn.
                    self._report_trouble(error)
                    self._strikes.update(batch)
                    passed_over.update(batch)
                    new_faults += _CALLS_IN_A_REQUEST >> self._strikes[batch[0]] > 0
                    if new_faults > 1:
                        break
        return not (stopped or passed_over)

    def _next_batch(self, stopped: set[_Queue], passed_over: set[Entry]) -> list[Entry]:
        """Each strike halves a batch of calls, until the one at fault goes alone."""
        with self._changed:
            for queue in sorted(self._queues.keys() - stopped):
                entries = (entry for entry in self._queues[queue] if entry not in passed_over)
                if first := next(entries, None):
                    most = _CALLS_IN_A_REQUEST >> self._strikes[first] if queue[0] else 1
                    batch, size = [first], first.label.size
                    for entry in entries:
                        size += entry.label.size
                        if len(batch) >= most or size > _BYTES_IN_A_REQUEST:
                            break
                        batch.append(entry)
                    return batch
        return []

    def _send(self, batch: list[Entry]) -> Job | None:
        if not (items := [item for entry in batch if (item := self.spool.read(entry))]):
            return None
        first, sent_at = items[0], time.time()
        run = first.workspace, first.body.get("run_id")
        items[0] = replace(first, ended=max(first.ended, self._scored_by.get(run, 0)))
        answer = self._try_once(request_for(items, key=digest(vars(first))))
        if first.kind == "score":
            # The gateway dates a score late by its time in transit. The run's next must not seem
            # the older of the two.
            self._scored_by[run] = items[0].ended + time.time() - sent_at
        return answer if isinstance(answer, Job) else None

    def _finish(self, batch: list[Entry], job: Job | None) -> None:
        for entry in batch:
            self.spool.remove(entry)
        with self._changed:
            for entry in batch:
                del self._queues[_queue_of(entry)][entry], self._strikes[entry]
            self._queues = {queue: entries for queue, entries in self._queues.items() if entries}
            if not self._queues:
                self._scored_by.clear()
            self._delivered += 1
            self._tell(batch, job)

    def _report_trouble(self, error: Exception) -> None:
        if not (self._failing or self._closing):
            cause = error if isinstance(error, RemqError | OSError) else type(error).__name__
            log.warning("%s. Sending goes on in the background", cause)
        self._failing = True

    def _waiting(self) -> list[Entry]:
        return [entry for entries in self._queues.values() for entry in entries]

    def _tell(self, entries: Iterable[Entry], job: Job | None) -> None:
        for entry in entries:
            if first_try := self._first_tries.pop(entry, None):
                first_try.set_result(job)

    def _try_once(self, steps: Steps[T]) -> T:
        """Runs an operation of one request. Its retries are given the first outcome again."""
        send = next(steps)
        outcome: httpx.Response | httpx.TransportError
        try:
            outcome = self._http().request(
                send.method,
                send.path,
                params=send.params,
                content=send.content,
                headers=send.headers,
                timeout=max(_REQUEST_SECONDS, self.wait_seconds),
            )
        except httpx.TransportError as error:
            outcome = error
        try:
            while True:
                steps.send(outcome)
        except StopIteration as end:
            result: T = end.value
            return result


def _queue_of(entry: Entry) -> _Queue:
    return entry.label.kind == "call", entry.label.workspace


def _is_refusal(error: RemqError) -> bool:
    """Whether it would be refused again. A proxy's error page or a missing key may be mended."""
    may_pass = isinstance(error, QueueFull) or error.code in ("not_remq", "unauthorized")
    return isinstance(error, TooLarge) or (isinstance(error, CallerError) and not may_pass)


def _uncancellable() -> Future[Any]:
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    return future


class _Senders:
    """Those of one process, which are closed when it exits in good order."""

    def __init__(self) -> None:
        self._all: WeakSet[BackgroundSender] = WeakSet()
        self._finalizer: Any = None

    def add(self, sender: BackgroundSender) -> None:
        self._all.add(sender)
        # A child of multiprocessing runs no `atexit`, only these, and forgets them as it starts.
        util = sys.modules.get("multiprocessing.util")
        if util and not (self._finalizer and self._finalizer.still_active()):
            self._finalizer = util.Finalize(None, self.close, exitpriority=-100)

    def close(self) -> None:
        for sender in list(self._all):
            sender.close()


_senders = PerProcess(_Senders)
atexit.register(lambda: _senders().close())
