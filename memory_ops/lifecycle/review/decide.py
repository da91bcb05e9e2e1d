"""A reviewer's decisions, one or many."""

from memory_ops.engine import Engine
from memory_ops.ledger import memories, review
from memory_ops.lifecycle.editing import index_edited
from memory_ops.lifecycle.review.decisions import approve, reject
from memory_ops.models.errors import Conflict, NotFound
from memory_ops.models.review import Decided, Decisions, Undecided
from memory_ops.text.redaction import redact


def decide(engine: Engine, workspace: str, asked: Decisions) -> Decided:
    """One whose words have changed since they were read goes on waiting, and stops no other."""
    result = Decided(approved=[], rejected=[], undecided=[], awaiting_review=0)
    with engine.ledger.write(workspace) as db:
        for its in asked.decisions:
            reason = its.reason and redact(its.reason)
            worded = its.model_dump(include={"when_to_use", "content"}, exclude_none=True)
            try:
                stored = memories.get(db, workspace, its.id)
                if its.decision == "approve":
                    edits = {name: redact(text) for name, text in worded.items()}
                    approve(db, stored, its.version, edits, reason)
                    result.approved.append(its.id)
                else:
                    reject(db, stored, its.version, reason)
                    result.rejected.append(its.id)
            except (Conflict, NotFound) as error:
                why = {"id": its.id, "code": error.code, "detail": str(error)}
                result.undecided.append(Undecided.model_validate(why))
        result.awaiting_review = review.count_waiting(db, workspace)
    index_edited(engine, workspace, result.approved)
    return result
