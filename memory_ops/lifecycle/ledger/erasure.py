"""The queries that find and delete what an erasure covers."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Text, cast, exists, func, select, true

from memory_ops.ledger import index_state
from memory_ops.ledger.outcome_tables import runs
from memory_ops.ledger.statements import delete_in, where_in
from memory_ops.ledger.tables import (
    contributions,
    jobs,
    memories,
    memory_versions,
    parts,
    profile_pending,
    sources,
)
from memory_ops.lifecycle.ledger.import_chunks import chunks, uploads
from memory_ops.llm.failures import without_quote


def sources_of_user(db: Connection, workspace: str, user: str) -> list[str]:
    return list(db.scalars(select(sources.c.id).filter_by(workspace=workspace, user=user)))


def open_runs(
    db: Connection, workspace: str, since: datetime, user: str | None = None
) -> list[str]:
    """The names of the runs that have retrieved, and sent neither a trajectory nor a score."""
    is_stored = exists().where(
        sources.c.workspace == workspace,
        sources.c.run_name == runs.c.name,
        func.coalesce(sources.c.user == runs.c.user, true()),
    )
    query = select(runs.c.name).filter_by(workspace=workspace, score=None)
    query = query.where(runs.c.updated_at > since, ~is_stored)
    return list(db.scalars(query.filter_by(user=user) if user else query))


def unscored_runs(db: Connection, workspace: str, since: datetime) -> list[str]:
    """The trajectories that may yet grow."""
    query = select(sources.c.id).filter_by(
        workspace=workspace, kind="trajectory", score=None, replaced_by=None
    )
    return list(db.scalars(query.where(sources.c.created_at > since)))


def attempts_at_same_tasks(
    db: Connection, workspace: str, ids: Sequence[str]
) -> dict[str, datetime]:
    """Each with the time at which the first of `ids` for its task was stored."""
    named = sources.alias()
    same_task = (named.c.workspace == sources.c.workspace) & (named.c.task_id == sources.c.task_id)
    query = select(sources.c.id, func.min(named.c.created_at)).join_from(named, sources, same_task)
    query = query.where(named.c.workspace == workspace).group_by(sources.c.id)
    found: dict[str, datetime] = {}
    for id_, time in where_in(db, query, named.c.id, ids):
        found[id_] = min(time, found.get(id_, time))
    return found


def contribution_times(db: Connection, seqs: Sequence[int]) -> dict[int, datetime]:
    query = select(*contributions.c["seq", "created_at"])
    return {row.seq: row.created_at for row in where_in(db, query, contributions.c.seq, seqs)}


def delete_sources(db: Connection, workspace: str, ids: Sequence[str]) -> set[str]:
    """Returns the jobs that brought them."""
    delete = sources.delete().filter_by(workspace=workspace).returning(sources.c.job_id)
    return {row.job_id for row in where_in(db, delete, sources.c.id, ids)}


def delete_memories(db: Connection, workspace: str, ids: Sequence[str]) -> int:
    """With their contributions and history. Returns how many versions went."""
    for column in (memories.c.id, contributions.c.memory_id, profile_pending.c.memory_id):
        delete_in(db, workspace, column, ids)
    index_state.mark(db, workspace, dict.fromkeys(ids, 0))
    return delete_in(db, workspace, memory_versions.c.memory_id, ids)


def histories(
    db: Connection, workspace: str, ids: Sequence[str]
) -> dict[str, list[dict[str, Any]]]:
    """Every state that each memory has been in."""
    query = select(*memory_versions.c["memory_id", "state"]).filter_by(workspace=workspace)
    states = defaultdict(list)
    for row in where_in(db, query, memory_versions.c.memory_id, ids):
        states[row.memory_id].append(row.state)
    return states


def cut_history(db: Connection, workspace: str, memory_id: str) -> int:
    """Keep the current version alone, without its reason. Returns how many went."""
    current = db.scalar(select(memories.c.version).filter_by(workspace=workspace, id=memory_id))
    its = {"workspace": workspace, "memory_id": memory_id}
    db.execute(memory_versions.update().filter_by(**its, version=current).values(reason=None))
    earlier = memory_versions.delete().filter_by(**its).where(memory_versions.c.version != current)
    return db.execute(earlier).rowcount


def drop_request_digests(db: Connection, job_ids: Sequence[str]) -> None:
    """A digest would confirm a guess. The key stays, so a late retry still stores nothing."""
    where_in(db, jobs.update().values(request_digest=None), jobs.c.id, job_ids)


def drop_quotes_from_errors(db: Connection, workspace: str) -> None:
    """A provider's message may echo a word of the prompt, whoever's job it was."""
    failed = select(*parts.c["id", "error"]).filter_by(workspace=workspace)
    for part_id, error in db.execute(failed.where(parts.c.error.is_not(None))).all():
        if (message := without_quote(error["message"])) != error["message"]:
            this = parts.update().filter_by(id=part_id)
            db.execute(this.values(error={**error, "message": message}))


def uploads_naming(db: Connection, workspace: str, names: Collection[str]) -> dict[str, str | None]:
    """The waiting imports that hold one of these ids or names, each with its job."""
    quoted = [json.dumps(name, ensure_ascii=False) for name in names]
    found = {}
    for upload in db.execute(select(uploads).filter_by(workspace=workspace)).all():
        its = select(cast(chunks.c.records, Text)).filter_by(upload_id=upload.id)
        numbers = db.scalars(its.with_only_columns(chunks.c.number)).all()
        texts = (db.scalar(its.where(chunks.c.number == number)) or "" for number in numbers)
        if any(name in text for text in texts for name in quoted):
            found[upload.id] = upload.job_id
    return found
