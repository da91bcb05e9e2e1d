"""Retrieval as ReMe does it: the best `top_k`, however poor."""

from memory_ops.compat.requests import Search
from memory_ops.engine import Engine
from memory_ops.models.memories import MemoryKind
from memory_ops.models.retrieval import Retrieval, RetrievalRequest
from memory_ops.recall.retrieve import retrieve

# ReMe has no budget for its answer, so this one is too wide to drop a memory in practice.
_TOKENS_FOR_A_MEMORY = 4_000


def best(engine: Engine, asked: Search, kind: MemoryKind, user: str | None = None) -> Retrieval:
    top_k = min(asked.top_k, engine.settings.limits.top_k)
    request = RetrievalRequest(
        query=asked.query if asked.query.strip() else None,
        messages=asked.messages or None,
        kinds=[kind],
        user=user,
        profile=False,  # its answers have no place for one
        top_k=top_k,
        max_tokens=top_k * _TOKENS_FOR_A_MEMORY,
    )
    return retrieve(engine, asked.workspace_id, request, floor=0)
