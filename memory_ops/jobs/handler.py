"""How one kind of part is run."""

from collections.abc import Callable
from dataclasses import dataclass

from memory_ops.engine import Engine
from memory_ops.jobs.work import Commit, Work
from memory_ops.ledger.parts import Part
from memory_ops.models.jobs import JobResult


@dataclass(frozen=True)
class Handler:
    prepare: Callable[[Work], Commit]
    finish: Callable[[Engine, Part, JobResult], None]
    """Follows the commit, and is run again until it works."""


def committed_with_its_job(work: Work) -> Commit:
    """Such a part is stored with its result, so the runner goes straight to its `finish`."""
    raise AssertionError("the part has lost its result")
