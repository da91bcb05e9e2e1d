"""ReMe's `vector_store` flow: acting on a workspace as a whole."""

from typing import Any

from memory_ops.compat import folders
from memory_ops.compat.answers import Envelope, Queued
from memory_ops.compat.objects import completed
from memory_ops.compat.requests import StoreAction
from memory_ops.engine import Engine
from memory_ops.jobs.intake import check_items
from memory_ops.kinds.tool.erasure import erase_tools
from memory_ops.ledger import audit
from memory_ops.lifecycle.erasure.erasure import Erasure
from memory_ops.lifecycle.erasure.memories import remove_memories
from memory_ops.lifecycle.erasure.quotes import remove_quoted_blocks
from memory_ops.lifecycle.erasure.submit import accept_erasure, erase_workspace
from memory_ops.lifecycle.transfer.reme_format import reme_memories
from memory_ops.models.errors import NotFound
from memory_ops.models.jobs import Job


def act(engine: Engine, request: StoreAction) -> Envelope | Queued:
    workspace = request.workspace_id
    match request.action:
        case "list":
            return _result(list(map(completed, reme_memories(engine, workspace))))
        case "dump":
            size = folders.dump(engine, workspace, request.path)
            return _result({} if size is None else {"size": size})
        case "load":
            return _sized(engine, folders.submit_load(engine, workspace, request.path), workspace)
        case "copy":
            return _copy(engine, request.src_workspace_id, workspace)
        case "delete":
            return _delete(engine, workspace)
        case "delete_ids":
            return _delete_ids(engine, workspace, request.memory_ids)


def _copy(engine: Engine, source: str, workspace: str) -> Envelope | Queued:
    try:
        return _sized(engine, folders.submit_copy(engine, source, workspace), source)
    except NotFound:
        return _result({})


def _delete(engine: Engine, workspace: str) -> Envelope | Queued:
    try:
        return Queued([erase_workspace(engine, workspace)], lambda done: _result(None))
    except NotFound:
        return _result("")


def _delete_ids(engine: Engine, workspace: str, ids: list[str]) -> Envelope | Queued:
    check_items(engine, ids, "memory_ids")

    def erase(erasure: Erasure) -> None:
        """A guide's id stands for its tool, calls and all."""
        erased = erase_tools(erasure, ids)
        try:
            erased += remove_memories(erasure, [id_ for id_ in ids if id_ not in erased])
        except NotFound:
            if not erased:
                raise
        for memory_id in erased:
            audit.record(erasure.db, workspace, "memory.erased", memory_id)
        remove_quoted_blocks(erasure)

    try:
        job = accept_erasure(engine, workspace, erase, None, None)
        return Queued([job], lambda done: _result(None))
    except NotFound:
        return _result(None)


def _sized(engine: Engine, job: Job, workspace: str) -> Queued:
    return Queued(
        [job], lambda done: _result({"size": sum(1 for _ in reme_memories(engine, workspace))})
    )


def _result(value: Any) -> Envelope:
    return Envelope(metadata={"action_result": value})
