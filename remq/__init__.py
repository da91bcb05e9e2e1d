"""Remq, a memory service for AI agents.

What `__all__` lists is the public API: the clients, their errors, every type in the signature of
a client's method, and the two documents that Remq writes (`Guide` and `Profile`). The types of
other fields are read through their parents. Each name is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memory_ops.models.audit import AuditEntry
    from memory_ops.models.base import Page
    from memory_ops.models.checks import Check, StoppedCall
    from memory_ops.models.errors import (
        CallerError,
        Conflict,
        NotFound,
        PermanentError,
        RemqError,
        RetryableError,
    )
    from memory_ops.models.guides import Guide
    from memory_ops.models.jobs import Job, Retried
    from memory_ops.models.keys import Access, CreatedKey, Key
    from memory_ops.models.memories import (
        Memory,
        MemoryLine,
        MemoryVersion,
        NewMemory,
        Triggers,
        Workspace,
    )
    from memory_ops.models.messages import Message
    from memory_ops.models.outcomes import Impact, Outcome
    from memory_ops.models.overview import Overview
    from memory_ops.models.personal import Profile, User, UserSummary
    from memory_ops.models.retrieval import Retrieval
    from memory_ops.models.review import Decided, Decision, Proposal
    from memory_ops.models.sources import Ingested, Source, Trajectory
    from memory_ops.models.tools import NewToolCall, Recommendation, Tool, ToolSeries, ToolSummary
    from memory_ops.models.webhooks import CreatedWebhook, Webhook
    from remq._agent.run import Run
    from remq._client.clients import AsyncClient, Client
    from remq._client.in_process import Remq
    from remq._client.jobs import JobFailed
    from remq._guards.guard import Guard

__all__ = [
    "Access",
    "AsyncClient",
    "AuditEntry",
    "CallerError",
    "Check",
    "Client",
    "Conflict",
    "CreatedKey",
    "CreatedWebhook",
    "Decided",
    "Decision",
    "Guard",
    "Guide",
    "Impact",
    "Ingested",
    "Job",
    "JobFailed",
    "Key",
    "Memory",
    "MemoryLine",
    "MemoryVersion",
    "Message",
    "NewMemory",
    "NewToolCall",
    "NotFound",
    "Outcome",
    "Overview",
    "Page",
    "PermanentError",
    "Profile",
    "Proposal",
    "Recommendation",
    "Remq",
    "RemqError",
    "Retried",
    "Retrieval",
    "RetryableError",
    "Run",
    "Source",
    "StoppedCall",
    "Tool",
    "ToolSeries",
    "ToolSummary",
    "Trajectory",
    "Triggers",
    "User",
    "UserSummary",
    "Webhook",
    "Workspace",
]

# Lightest first: a name comes from the first module that has it.
_MODULES = (
    "memory_ops.models.errors",
    "memory_ops.models.base",
    "memory_ops.models.audit",
    "memory_ops.models.checks",
    "memory_ops.models.guides",
    "memory_ops.models.jobs",
    "memory_ops.models.keys",
    "memory_ops.models.memories",
    "memory_ops.models.outcomes",
    "memory_ops.models.overview",
    "memory_ops.models.personal",
    "memory_ops.models.retrieval",
    "memory_ops.models.review",
    "memory_ops.models.sources",
    "memory_ops.models.tools",
    "memory_ops.models.webhooks",
    "remq._client.jobs",
    "remq._agent.run",
    "remq._guards.guard",
    "remq._client.clients",
    "remq._client.in_process",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'remq' has no attribute {name!r}")
        modules = map(import_module, _MODULES)
        return next(vars(module)[name] for module in modules if name in vars(module))

    def __dir__() -> list[str]:
        return __all__
