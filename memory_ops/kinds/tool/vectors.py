"""Embedding tasks, which is the one slow part of recording a call."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from operator import itemgetter

from sqlalchemy import Connection

from memory_ops.embedding.base import Embedder
from memory_ops.engine import Engine
from memory_ops.jobs.intake import Plan, accept_once
from memory_ops.jobs.work import Commit, Work
from memory_ops.kinds.tool.ledger import tool_tasks
from memory_ops.ledger import jobs
from memory_ops.ledger.database import batches
from memory_ops.ledger.memories import Embedded
from memory_ops.ledger.parts import NewPart
from memory_ops.memories.vectors import embed
from memory_ops.models.errors import QueueFull
from memory_ops.models.jobs import JobResult

PART_KIND = "tool_tasks"
_TASKS_IN_A_PART = 100


def embedding_parts(keys: Sequence[str]) -> list[NewPart]:
    return [
        NewPart(PART_KIND, "direct", {"tasks": list(batch)})
        for batch in batches(keys, _TASKS_IN_A_PART)
    ]


def embed_again(engine: Engine, workspace: str, keys: Sequence[str]) -> None:
    """Queue tasks whose vectors are lost or another model's, unless that is under way."""
    with engine.ledger.read() as db:
        if jobs.unfinished_of_kind(db, workspace, PART_KIND):
            return
    with suppress(QueueFull):
        accept_once(engine, workspace, PART_KIND, Plan(embedding_parts(keys)))


def embed_tasks(work: Work) -> Commit:
    workspace = work.part.workspace
    with work.engine.ledger.read() as db:
        tasks = tool_tasks.texts(db, workspace, work.part.input["tasks"])
    made = vectors_of(work.engine.embedder, tasks)

    def commit(db: Connection) -> JobResult:
        tool_tasks.save_vectors(db, workspace, made)
        return JobResult()

    return commit


def embed_every_task(work: Work, dimensions: int) -> None:
    """For a reindex: give every workspace's tasks a vector of the engine's model."""
    engine, after = work.engine, ("", "")
    while True:
        work.check_held()
        with engine.ledger.read() as db:
            unfit = tool_tasks.unfit(db, engine.embedder.model, dimensions, after, _TASKS_IN_A_PART)
        if not unfit:
            return
        for workspace, its in groupby(unfit, itemgetter(0)):
            with engine.ledger.read() as db:
                tasks = tool_tasks.texts(db, workspace, [key for _, key in its])
            made = vectors_of(engine.embedder, tasks)
            with engine.ledger.write(workspace) as db:
                tool_tasks.save_vectors(db, workspace, made)
        after = unfit[-1]


def vectors_of(embedder: Embedder, tasks: Mapping[str, str]) -> dict[str, Embedded]:
    return dict(zip(tasks, embed(embedder, list(tasks.values())), strict=True))
