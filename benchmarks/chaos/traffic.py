"""The callers: they write and read through either gateway, and note how each request went."""

import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

import httpx

from benchmarks.chaos.cluster import TIMEOUT_SECONDS, Cluster
from benchmarks.chaos.workload import Submission
from remq import RetryableError

_WRITERS = 8
_READ_PAUSE_SECONDS = 0.5


class Request(NamedTuple):
    began: float
    ended: float
    answered: bool


class Traffic:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._pool = ThreadPoolExecutor(_WRITERS)
        self._sent: dict[int, Future[str | None]] = {}
        self.writes: list[Request] = []
        self.reads: list[Request] = []
        self.crashes = 0
        """Answers to reads that were neither a success nor a 503. One to a write ends the run."""

    def submit(self, submission: Submission) -> None:
        self._sent[submission.number] = self._pool.submit(self._send, submission)

    def acknowledged(self) -> dict[int, str]:
        """Waits for all that was submitted, and returns the id of each one's job."""
        return {number: id_ for number, sent in self._sent.items() if (id_ := sent.result())}

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    @contextmanager
    def flowing(
        self, submissions: Sequence[Submission], seconds: float, workspace: str
    ) -> Iterator[None]:
        """Submit these evenly over `seconds`, and read from `workspace` until the block ends."""
        waiting, over = deque(submissions), threading.Event()

        def write() -> None:
            while waiting:
                self.submit(waiting.popleft())
                over.wait(seconds / len(submissions))

        with ThreadPoolExecutor(2) as pool:
            threads = [pool.submit(write), pool.submit(self._read_until, over, workspace)]
            try:
                yield
            finally:
                over.set()
        for thread in threads:
            thread.result()

    def _send(self, submission: Submission) -> str | None:
        """As a caller behind a load balancer does: again, with the same key, until a 202."""
        clients, began = self._cluster.clients, time.monotonic()
        turn = submission.number
        while True:
            turn += 1
            try:
                job = submission.send(clients[turn % len(clients)])
            except RetryableError:
                if time.monotonic() - began > TIMEOUT_SECONDS:
                    raise
            else:
                self.writes.append(Request(began, time.monotonic(), True))
                return job and job.id

    def _read_until(self, over: threading.Event, workspace: str) -> None:
        with httpx.Client(timeout=60, verify=False) as http:
            while not over.wait(_READ_PAUSE_SECONDS):
                began = time.monotonic()
                answered = any(self._read(http, url, workspace) for url in self._cluster.urls)
                self.reads.append(Request(began, time.monotonic(), answered))

    def _read(self, http: httpx.Client, url: str, workspace: str) -> bool:
        query = {"query": "Archive the invoices of an office"}
        try:
            answer = http.post(f"{url}/v1/workspaces/{workspace}/retrieve", json=query)
        except httpx.TransportError:
            return False
        self.crashes += answer.status_code not in (200, 503)
        return answer.is_success and bool(answer.json()["memories"])
