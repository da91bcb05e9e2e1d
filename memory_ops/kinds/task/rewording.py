"""Deriving a lesson's shared text again."""

from dataclasses import replace

from sqlalchemy import Connection

from memory_ops.kinds.task.attempt import BY_CODE, Attempt
from memory_ops.kinds.task.llm.quotes import with_quotes
from memory_ops.kinds.task.released import attributed
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.ledger import contributions, sources
from memory_ops.ledger.contributions import StoredContribution
from memory_ops.ledger.memories import Stored
from memory_ops.memories.derive import derive_again
from memory_ops.memories.shared_text import pooled
from memory_ops.models.drafts import Draft
from memory_ops.models.quotes import Private, origin_of
from memory_ops.models.sources import Trajectory

_MOST_ATTEMPTS_SEEN = 50


def reword_lesson(db: Connection, stored: Stored) -> None:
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
            runs.append(ParsedAttempt(Attempt(source.id, trajectory, source.score)))
        else:  # its text has expired
            gone.append(origin_of(source.user, source.task_id))
    if draft.author == BY_CODE:
        draft = attributed(draft, runs, gone)
    else:
        draft = with_quotes(draft, runs, {}, some_are_gone=bool(gone))
    contributions.set_draft(db, stored.seq, draft)
    return draft
