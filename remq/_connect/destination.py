"""Reaching a project's memory: in the data folder, or behind a team's gateway."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from memory_ops.models.errors import CallerError, NotFound, RetryableError
from memory_ops.models.ids import now
from memory_ops.models.jobs import Job
from memory_ops.models.sources import Trajectory
from memory_ops.traces.files.batches import Batches
from memory_ops.traces.files.runs import BadRecord, Record
from remq import _hook
from remq._client.clients import Client
from remq._connect.connections import Target
from remq._connect.transcript import Run

T = TypeVar("T")

# Less than the hook's, which would otherwise take a slow gateway for a dead hook server.
_WAIT_SECONDS, _COLD_SECONDS = _hook.WAIT_SECONDS - 2, _hook.COLD_SECONDS - 3


def open_client(folder: Path, target: Target, settings: Mapping[str, Any]) -> Client:
    if target.url:
        return Client(target.url, api_key=target.api_key)
    from remq._client.in_process import HostedClient
    from remq._config import load_without_dotenv
    from remq._runtime.logs import log_to_stderr

    log_to_stderr("error")
    return HostedClient(load_without_dotenv(**settings, data_dir=folder.parent))


def prepare_workspace(client: Client, target: Target, workspace: str) -> None:
    """A new workspace in the data folder is one person's. One that exists stays as it is."""
    try:
        client.get_workspace(workspace)
    except NotFound:
        if not target.url:
            client.edit_workspace(workspace, single_user=True)


def try_out(client: Client, workspace: str) -> None:
    """Raises unless the key may write there. It stores nothing."""
    try:
        client.add_trajectories(workspace, [])
    except CallerError as error:
        if error.field != "trajectories":
            raise


def send_runs(
    client: Client,
    target: Target,
    workspace: str,
    runs: Iterable[Run],
    refuse: Callable[[BadRecord], None],
    *,
    is_backfill: bool = False,
) -> list[Job]:
    """Only a backfill, which someone has asked for, brings back what was erased."""

    def dumped(run: Trajectory) -> dict[str, Any]:
        age = None if is_backfill or not run.time else max((now() - run.time).total_seconds(), 0)
        return run.model_dump(mode="json", exclude_defaults=True) | {"age_seconds": age}

    def submit(batch: list[Trajectory]) -> Job:
        prepare_workspace(client, target, workspace)
        return client.add_trajectories(workspace, map(dumped, batch))

    def record(run: Run) -> Record:
        began = run.messages[0].time
        trajectory = Trajectory(messages=run.messages, run_id=run.id, user=target.user, time=began)
        return Record(run.id, "session", trajectory, None)

    batches = Batches(submit, refuse)
    batches.send(record(run) for run in runs if any(m.role != "user" for m in run.messages))
    return batches.jobs


class Destination:
    """One client for all sessions. An agent waits briefly, and not at all after a failure."""

    def __init__(self, folder: Path, target: Target, settings: Mapping[str, Any]) -> None:
        self._open = partial(open_client, folder, target, settings)
        self._opening = threading.Lock()
        self._client: Client | None = None
        self._cold_until = self._rests_until = 0.0
        if not target.url:
            _hook.touch(str(folder / _hook.STARTED))
            self._cold_until = time.monotonic() + _COLD_SECONDS

    def client(self) -> Client:
        with self._opening:
            self._client = self._client or self._open()
            return self._client

    def begin(self, operation: Callable[[Client], T]) -> Future[T]:
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(operation(self.client()))
            except Exception as error:  # noqa: BLE001 (it is raised to whoever waits)
                future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()  # a pool's threads would hold up the exit
        return future

    def ask(self, operation: Callable[[Client], T]) -> T | None:
        if time.monotonic() < self._rests_until:
            return None
        seconds = max(_WAIT_SECONDS, self._cold_until - time.monotonic())
        answer = self.begin(operation)
        try:
            return answer.result(seconds)
        except (TimeoutError, RetryableError):
            self._rests_until = time.monotonic() + _hook.REST_SECONDS
            if seconds > _WAIT_SECONDS:  # it is only loading, and is well once it has answered
                answer.add_done_callback(self._end_rest)
            raise

    def _end_rest(self, answer: Future[T]) -> None:
        if not answer.exception():
            self._rests_until = 0

    def close(self) -> None:
        if self._client:
            self._client.close()
