"""Accepting a job that has fallen due, which the sweepers of several processes may see at once."""

from collections.abc import Callable

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.intake import Plan, accept
from memory_ops.models.errors import QueueFull


class AlreadySubmitted(Exception):
    """A plan raises this when another process has submitted the job."""


def accept_due(
    engine: Engine, workspace: str, kind: str, plan: Callable[[Connection, str], Plan]
) -> bool:
    """Whether this process submitted the job. A full queue leaves it to a later sweep."""
    try:
        accept(engine, workspace, kind, plan, None)
    except (AlreadySubmitted, QueueFull):
        return False
    return True
