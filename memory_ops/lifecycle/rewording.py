"""Deriving shared text again: after an upgrade, an import, or a change of `single_user`."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from memory_ops.kinds.task.attempt import Attempt
from memory_ops.kinds.task.attribution import BY_CODE, attributed
from memory_ops.kinds.task.run import Run
from memory_ops.kinds.tool.guides.edition import edition_of, memory_id_of
from memory_ops.kinds.tool.guides.measure import measure, record_of
from memory_ops.kinds.tool.guides.publish import publish
from memory_ops.kinds.tool.ledger import guides
from memory_ops.ledger import contributions, memories, sources, workspaces
from memory_ops.ledger.contributions import StoredContribution
from memory_ops.ledger.database import Ledger, batches
from memory_ops.ledger.memories import Stored
from memory_ops.memories.derive import derive_again
from memory_ops.memories.shared_text import pooled
from memory_ops.models.drafts import Draft
from memory_ops.models.quotes import Private, origin_of
from memory_ops.models.sources import Trajectory

_AT_ONCE = 100
_MOST_ATTEMPTS_SEEN = 50


def reword_marked(ledger: Ledger) -> None:
    """In small transactions. A workspace stays marked until it is done, in case of a crash."""
    with ledger.read() as db:
        marked = workspaces.being_reworded(db)
    for workspace in marked:
        with ledger.read() as db:
            single_user = workspaces.is_single_user(db, workspace)
            ids = memories.shared_ids(db, workspace)
        for batch in batches(ids, _AT_ONCE):
            with ledger.write(workspace) as db:
                reword(db, workspace, batch)
        with ledger.write(workspace) as db:
            if workspaces.is_single_user(db, workspace) == single_user:
                workspaces.mark_reworded(db, workspace)


def reword(db: Connection, workspace: str, ids: Sequence[str]) -> None:
    for stored in memories.load(db, workspace, ids):
        if stored.memory.kind == "task":
            _reword_lesson(db, stored)
        elif stored.memory.id == memory_id_of(workspace, str(stored.memory.metadata.get("tool"))):
            _reword_guide(db, workspace, str(stored.memory.metadata["tool"]))


def _reword_lesson(db: Connection, stored: Stored) -> None:
    workspace, memory = stored.memory.workspace, stored.memory
    taught = contributions.having(db, workspace, "memory_id", [memory.id])
    drafts = [_with_quotes(db, workspace, each) for each in sorted(taught, key=lambda c: c.seq)]
    if stored.private is None and all(each.withdrawn_by for each in taught):
        # It keeps its last text, and a person may restore it.
        words = {memory.when_to_use, memory.content}
        last = next((d for d in drafts if d.quotes and words & {d.when_to_use, d.content}), None)
        if last:
            quotes = pooled(last.quotes or (), [])
            stored = replace(
                stored, private=Private(last.when_to_use, last.content, last.tools, quotes)
            )
    derive_again(db, stored, cause="reworded")


def _with_quotes(db: Connection, workspace: str, stored: StoredContribution) -> Draft:
    """Its draft. One that was stored without its quotes gets them from its runs."""
    draft = stored.draft
    if draft.quotes is not None:
        return draft
    seen = sources.states(db, workspace, list(dict.fromkeys([*stored.cited, *draft.seen])))
    seen = [source for source in seen if source.kind == "trajectory"]
    if not seen:
        return draft
    if draft.author != BY_CODE and not draft.seen and (task_id := seen[0].task_id):
        seen += sources.attempts_after(db, workspace, [task_id], 0)[:_MOST_ATTEMPTS_SEEN]
    contents = sources.contents(db, workspace, [source.id for source in seen])
    runs, gone = [], []
    for source in {source.id: source for source in seen}.values():
        messages = contents[source.id]["messages"]
        if any(message.get("content") or message.get("tool_calls") for message in messages):
            trajectory = Trajectory(messages=messages, task_id=source.task_id, user=source.user)
            runs.append(Run(Attempt(source.id, trajectory, source.score)))
        else:  # its text has expired
            gone.append(origin_of(source.user, source.task_id))
    draft = attributed(draft, runs, gone)
    contributions.set_draft(db, stored.seq, draft)
    return draft


def _reword_guide(db: Connection, workspace: str, tool: str) -> None:
    edition = edition_of(db, workspace, tool)
    if edition.bullets and edition.single_user != workspaces.is_single_user(db, workspace):
        record = record_of(db, workspace, tool)
        job_id = guides.written_by(db, workspace, tool)
        measured = measure(record) if record else None
        publish(db, workspace, tool, job_id, measured, edition.judged_through, "reworded")
