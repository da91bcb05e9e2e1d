"""Accepting a job that has fallen due, which the sweepers of several processes may see at once."""

from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.intake import Plan, accept
from memory_ops.models.errors import QueueFull


class AlreadySubmitted(Exception):
    """A plan raises this when another process has submitted the job."""


def accept_due(
    engine: Engine, workspace: str, kind: str, plan: Callable[[Connection, str], Plan]
) -> None:
    """A full queue leaves it to a later sweep."""
    with suppress(AlreadySubmitted, QueueFull):
        accept(engine, workspace, kind, plan, None)
