"""The two HTTP clients. Each operation is written once, and becomes a method of both."""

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
    review,
    sources,
    tools,
    transfer,
    undo,
    users,
    webhooks,
)
from remq._client.drivers import TIMEOUT_SECONDS, AsyncDriver, BlockingDriver, Driver, operation

_WAIT_SECONDS = 2.0


def _data_dir() -> Path | None:
    try:
        return Path(os.environ.get("REMQ_DATA_DIR", "").strip() or "~/.remq").expanduser().resolve()
    except (RuntimeError, OSError):
        return None


class Operations:
    def __init_subclass__(cls) -> None:
        """Real functions, so that `help` and `mock.create_autospec` see ordinary methods."""
        if Operations in cls.__bases__:
            for name, member in vars(Operations).items():
                if isinstance(member, operation):
                    setattr(cls, name, member.method_for(cls))

    add_trajectories = operation(sources.add_trajectories)
    relearn = operation(sources.relearn)
    list_sources = operation(sources.list_sources)
    get_source = operation(sources.get_source)

    retrieve = operation(memories.retrieve)
    add_memories = operation(memories.add_memories)
    list_memories = operation(memories.list_memories)
    get_memory = operation(memories.get_memory)
    edit_memory = operation(memories.edit_memory)
    memory_history = operation(memories.memory_history)
    memory_lines = operation(memories.memory_lines)
    memory_triggers = operation(memories.memory_triggers)
    list_workspaces = operation(memories.list_workspaces)
    get_workspace = operation(memories.get_workspace)

    list_proposals = operation(review.list_proposals)
    decide_proposals = operation(review.decide_proposals)

    add_conversation = operation(users.add_conversation)
    get_user = operation(users.get_user)
    list_users = operation(users.list_users)

    add_tool_calls = operation(tools.add_tool_calls)
    list_tools = operation(tools.list_tools)
    get_tool = operation(tools.get_tool)
    list_stopped_calls = operation(tools.list_stopped_calls)
    tool_series = operation(tools.tool_series)
    update_guide = operation(tools.update_guide)
    recommend = operation(tools.recommend)
    check_call = operation(tools.check_call)
    add_rule = operation(tools.add_rule)

    report_outcome = operation(outcomes.report_outcome)
    get_impact = operation(outcomes.get_impact)
    get_overview = operation(outcomes.get_overview)
    edit_workspace = operation(outcomes.edit_workspace)

    revert_job = operation(undo.revert_job)
    rollback_memory = operation(undo.rollback_memory)
    list_audit = operation(undo.list_audit)

    erase_memory = operation(erasure.erase_memory)
    erase_source = operation(erasure.erase_source)

    export_workspace = operation(transfer.export_workspace)
    import_workspace = operation(transfer.import_workspace)
    ingest = operation(transfer.ingest)

    get_job = operation(jobs.get_job)
    wait_for_job = operation(jobs.wait_for_job)
    list_jobs = operation(jobs.list_jobs)
    cancel_job = operation(jobs.cancel_job)
    retry_job = operation(jobs.retry_job)
    retry_failed = operation(jobs.retry_failed)
    reindex = operation(jobs.reindex)
    compact = operation(jobs.compact)
    check = operation(jobs.check)

    create_key = operation(keys.create_key)
    list_keys = operation(keys.list_keys)
    revoke_key = operation(keys.revoke_key)

    create_webhook = operation(webhooks.create_webhook)
    list_webhooks = operation(webhooks.list_webhooks)
    edit_webhook = operation(webhooks.edit_webhook)
    delete_webhook = operation(webhooks.delete_webhook)
    get_access = operation(keys.get_access)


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


class Client(Operations, BlockingDriver, _WithSpool):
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


class AsyncClient(Operations, AsyncDriver, _WithSpool):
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
