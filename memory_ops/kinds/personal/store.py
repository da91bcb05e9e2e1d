"""Storing what one step has learned from a piece of a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from memory_ops.kinds.personal.ledger import personal_claims, personal_messages
from memory_ops.kinds.personal.ledger.personal_claims import Claim
from memory_ops.kinds.personal.ledger.personal_messages import STEPS, Step
from memory_ops.kinds.personal.pieces import Passage, Said, check_unchanged
from memory_ops.kinds.personal.said_again import has_changed
from memory_ops.kinds.personal.timeline import periods
from memory_ops.kinds.personal.validity import derive_with_dependants, struck_out
from memory_ops.ledger import contributions, memories
from memory_ops.ledger.contributions import Contribution
from memory_ops.ledger.parts import Part
from memory_ops.memories.derive import derive_new
from memory_ops.memories.repeats import Prepared, find_repeated, repeat_key
from memory_ops.models.ids import new_id
from memory_ops.models.jobs import JobResult


@dataclass(frozen=True)
class Entry:
    said: Said
    prepared: Prepared
    claim: Claim


def store(
    db: Connection, part: Part, passage: Passage, step: Step, entries: Sequence[Entry]
) -> JobResult:
    """Make `entries` all that this step draws from the piece, in place of what it drew before."""
    workspace, source_id = part.workspace, passage.piece.source_id
    check_unchanged(db, workspace, passage)
    rows = [said.row for said in passage.messages if said.row is not None]
    touched = personal_claims.withdraw(db, part.job_id, rows, step)
    edited = personal_messages.replaced_by(db, source_id)
    for each in STEPS:
        touched |= personal_claims.withdraw(db, part.job_id, edited, each)

    created = []
    for entry in entries:
        draft, row = entry.prepared.draft, entry.said.row
        assert row is not None  # context teaches nothing
        contribution = Contribution(part.job_id, draft)
        repeated = _repeated(db, workspace, entry, row)
        memory_id = repeated or new_id()
        seq = contributions.insert(
            db, workspace, memory_id, contribution, repeat_key(draft), [source_id]
        )
        personal_claims.insert(
            db, workspace, passage.user, entry.claim, contribution=seq, message=row, step=step
        )
        if not repeated:
            derive_new(db, workspace, memory_id, contribution, entry.prepared.embedded)
            created.append(memory_id)
        touched.add(memory_id)

    result = derive_with_dependants(db, workspace, touched, job_id=part.job_id)
    return JobResult(
        created=[*created, *result.created],
        updated=[id_ for id_ in result.updated if id_ not in created],
    )


def _repeated(db: Connection, workspace: str, entry: Entry, row: int) -> str | None:
    in_slot = personal_claims.in_slots(db, workspace, [entry.claim.slot])
    same = [stored for stored in in_slot if stored.claim.value == entry.claim.value]
    if not same:
        return _note_repeated(db, workspace, entry.prepared)
    # A message that is learned again keeps its memories, also those that someone retired.
    if earlier := [stored for stored in same if stored.message == row]:
        return earlier[-1].memory_id
    struck = struck_out(memories.load(db, workspace, list({s.memory_id for s in in_slot})))
    standing = [stored for stored in in_slot if stored.live and stored.memory_id not in struck]
    new = personal_claims.StoredClaim(entry.claim, 0, row, "facts", memory_id="", live=True)
    period = next(each for each in periods([*standing, new]) if new in each.claims)
    others = [stored for stored in period.claims if stored is not new]
    if others and entry.prepared.draft.author == "extractive":
        # After a change, the same words are news.
        last, draft = max(others, key=lambda stored: stored.message), entry.prepared.draft
        changed = has_changed(db, workspace, str(draft.user), draft.content, last.message, row)
        return None if changed else last.memory_id
    return others[0].memory_id if others else None


def _note_repeated(db: Connection, workspace: str, prepared: Prepared) -> str | None:
    """A fact may repeat a memory that was written directly, by the rule of every write path."""
    if prepared.draft.author == "extractive":
        return None
    found = find_repeated(db, workspace, prepared, ())
    return None if not found or personal_claims.of_memories(db, workspace, [found]) else found
