"""Noting why a retrieval passes a memory over. Nothing is kept unless it is to be explained."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Protocol

from memory_ops.index.base import Scope
from memory_ops.ledger.memories import Stored
from memory_ops.memories.composers import is_composed
from memory_ops.memories.scope import why_outside
from memory_ops.models.vectors import MemoryKey

Omissions = dict[MemoryKey, str]
"""Each with one of `REASONS`."""

_noted: ContextVar[Omissions | None] = ContextVar("omissions", default=None)


class Identified(Protocol):
    @property
    def workspace(self) -> str: ...

    @property
    def id(self) -> str: ...


@contextmanager
def noting_omissions() -> Iterator[Omissions]:
    noted = Omissions()
    token = _noted.set(noted)
    try:
        yield noted
    finally:
        _noted.reset(token)


def leave_out(reason: str, *memories: Identified) -> None:
    """The last reason stands, since a memory that two queries find may get further with one."""
    if (noted := _noted.get()) is not None:
        noted.update(dict.fromkeys(map(key_of, memories), reason))


def key_of(memory: Identified) -> MemoryKey:
    return MemoryKey(memory.workspace, memory.id)


def why_unserved(stored: Stored, scope: Scope) -> str | None:
    """What keeps it out whatever the query."""
    memory = stored.memory
    is_about_the_user = memory.user and not memory.tags
    if outside := why_outside(replace(scope, tags=()) if is_about_the_user else scope, memory):
        return outside
    is_waiting = is_composed(memory.metadata) and memory.support and "status" not in stored.edits
    if memory.status == "retired" and is_waiting:
        return "too_few_runs"
    return None if memory.status == "active" else memory.status
