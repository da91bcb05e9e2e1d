"""The two HTTP clients. Each operation is written once, and bound to both in its own module."""

import asyncio
import os
from pathlib import Path

from memory_ops.models.jobs import Job
from memory_ops.models.workspaces import check_name
from remq._agent.methods import ForAgents
from remq._agent.sender import BackgroundSender
from remq._agent.spool import Destination, Spool
from remq._client import (
    erasure,
    jobs,
    keys,
    memories,
    outcomes,
    sources,
    tools,
    transfer,
    undo,
    users,
)
from remq._client.drivers import TIMEOUT_SECONDS, Driver

_WAIT_SECONDS = 2.0


def _data_dir() -> Path | None:
    try:
        return Path(os.environ.get("REMQ_DATA_DIR", "").strip() or "~/.remq").expanduser().resolve()
    except (RuntimeError, OSError):
        return None


class _WithSpool(Driver, ForAgents):
    def __init__(
        self,
        url: str | None = None,
        *,
        api_key: str | None = None,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        super().__init__(url, api_key=api_key, timeout=timeout)
        self._destination = Destination(
            _data_dir(),
            str(self._options["base_url"]).rstrip("/"),
            self._options["headers"].get("Authorization", ""),
        )
        self._sender.resume()


class Client(
    sources.Blocking,
    memories.Blocking,
    users.Blocking,
    tools.Blocking,
    outcomes.Blocking,
    undo.Blocking,
    erasure.Blocking,
    transfer.Blocking,
    jobs.Blocking,
    keys.Blocking,
    _WithSpool,
):
    """Talks to a gateway at `url`, else at REMQ_URL, else at http://127.0.0.1:8002.

    `api_key` defaults to REMQ_API_KEY. A request that finds the gateway down or busy is tried
    four times. Writes carry an idempotency key, so a retry never makes a second job.
    """

    def close(self) -> None:
        self._sender.close()
        super().close()

    def erase_user(self, workspace: str, user: str, *, wait: bool = False) -> Job:
        """Erase all that was sent with this `user` or waits in the spool, and all it taught."""
        self._sender.spool.purge(check_name(workspace), user)
        return self._run(erasure.erase_user(workspace, user, wait=wait))

    def erase_workspace(self, workspace: str, *, wait: bool = False) -> Job:
        """Erase a workspace, everything in it, and what waits for it in the spool."""
        self._sender.spool.purge(check_name(workspace), None)
        return self._run(erasure.erase_workspace(workspace, wait=wait))

    def _new_sender(self) -> BackgroundSender:
        return BackgroundSender(lambda: self._http, Spool(self._destination), _WAIT_SECONDS)


class AsyncClient(
    sources.Async,
    memories.Async,
    users.Async,
    tools.Async,
    outcomes.Async,
    undo.Async,
    erasure.Async,
    transfer.Async,
    jobs.Async,
    keys.Async,
    _WithSpool,
):
    """`Client`, for asyncio."""

    async def aclose(self) -> None:
        await asyncio.to_thread(self._sender.close)
        self._blocking_http.close()
        await super().aclose()

    async def erase_user(self, workspace: str, user: str, *, wait: bool = False) -> Job:
        """Erase all that was sent with this `user` or waits in the spool, and all it taught."""
        await asyncio.to_thread(self._sender.spool.purge, check_name(workspace), user)
        return await self._run(erasure.erase_user(workspace, user, wait=wait))

    async def erase_workspace(self, workspace: str, *, wait: bool = False) -> Job:
        """Erase a workspace, everything in it, and what waits for it in the spool."""
        await asyncio.to_thread(self._sender.spool.purge, check_name(workspace), None)
        return await self._run(erasure.erase_workspace(workspace, wait=wait))

    def _new_sender(self) -> BackgroundSender:
        # Blocking connections, since it outlives any event loop.
        spool = Spool(self._destination)
        return BackgroundSender(lambda: self._blocking_http, spool, _WAIT_SECONDS)
