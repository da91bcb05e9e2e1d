"""Reverting a job. Like an erasure it takes effect as it is accepted, but it deletes no source."""

from collections import ChainMap

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.control import stop, workspace_of
from memory_ops.jobs.intake import Plan, accept
from memory_ops.ledger import audit, contributions, jobs, sources
from memory_ops.ledger.parts import NewPart
from memory_ops.ledger.wipe import ERASURE
from memory_ops.lifecycle.ledger import reverts
from memory_ops.lifecycle.ledger.import_turns import IMPORT
from memory_ops.lifecycle.transfer.withdraw import drop_imported_edits, undo_edits
from memory_ops.lifecycle.undo.kept import kept_by_edits, sent_before
from memory_ops.lifecycle.undo.restore import restore
from memory_ops.memories.kind import Reverting, derive_memories, kinds_of
from memory_ops.memories.review.gate import withdrawing
from memory_ops.models.errors import Conflict
from memory_ops.models.jobs import Job, Skip
from memory_ops.outcomes.forget import withdraw_scores
from memory_ops.text.redaction import redact

KIND = "revert"
_REFUSALS = {
    ERASURE: "an erasure can't be undone",
    KIND: "a revert can't be reverted: send the first job's input again",
}


class _RevertedBefore(Exception):
    def __init__(self, by: Job) -> None:
        self.by = by


def revert_job(engine: Engine, job_id: str, reason: str | None = None) -> Job:
    """Returns the job that reverts it, which is the same one however often it is asked."""
    workspace = workspace_of(engine, job_id)
    refusals = ChainMap(_REFUSALS, *(dict(kind.irreversible) for kind in kinds_of(engine)))

    def plan(db: Connection, by: str) -> Plan:
        job = jobs.get(db, job_id)
        if job.reverted_by:
            raise _RevertedBefore(jobs.get(db, job.reverted_by))
        if job.workspace is None or job.kind in refusals:
            refusal = refusals.get(job.kind, "this job taught nothing")
            raise Conflict(refusal, code="not_revertible")
        stop(db, job_id)
        reverts.add(db, workspace, job_id, by)
        audit.record(db, workspace, "job.reverted", job_id, reason and redact(reason))
        with withdrawing("undo"):
            return Plan(_withdraw(engine, db, workspace, job, by), withdraws=True)

    try:
        return accept(engine, workspace, KIND, plan, None)
    except _RevertedBefore as before:
        return before.by


def _withdraw(engine: Engine, db: Connection, workspace: str, job: Job, by: str) -> list[NewPart]:
    brought = reverts.brought_by(db, workspace, job.id)
    heirs = reverts.sent_again(db, job, set(brought))
    reverts.hand_over(db, workspace, job.id, heirs)
    handed_over = sources.states(db, workspace, list(heirs))
    ids = [id_ for id_ in brought if id_ not in heirs]
    withdraw_scores(db, workspace, ids)
    current_again = sources.states(db, workspace, reverts.set_aside(db, workspace, ids, by))
    for kind in kinds_of(engine):
        kind.set_aside(db, workspace, ids)
    touched = _withdraw_lessons(engine, db, workspace, job, set(ids), by)
    unedited = undo_edits(db, workspace, job, by)
    unedited += drop_imported_edits(db, workspace, job, touched, by)

    result = derive_memories(engine, db, workspace, touched, by)
    result.updated += unedited
    result.skipped = [_sent_again(source_id, heir) for source_id, heir in heirs.items()]
    aside = sources.states(db, workspace, ids)
    revert = Reverting(db, workspace, job, by, result, aside, current_again, handed_over)
    for kind in kinds_of(engine):
        kind.revert(engine, revert)
    result.updated = list(dict.fromkeys(result.updated))
    result.skipped += sent_before(db, workspace, job, brought)
    result.skipped += kept_by_edits(db, workspace, touched | revert.touched)
    return [NewPart(KIND, "direct", {}, result=result), *revert.parts]


def _withdraw_lessons(
    engine: Engine, db: Connection, workspace: str, job: Job, source_ids: set[str], by: str
) -> set[str]:
    """Take back what the job or its sources taught, and restore what that displaced."""
    drawing = contributions.drawing_on(db, source_ids)
    for stored in drawing:
        if not stored.cited & source_ids:
            contributions.drop_cue(db, stored)
    # One that names its memory in place of a source is its kind's own to take back.
    own = contributions.having(db, workspace, "job_id", [job.id])
    own = [stored for stored in own if stored.origin_id != stored.memory_id or job.kind == IMPORT]
    taken = [*own, *(stored for stored in drawing if stored.cited & source_ids)]
    # The withdrawn ones too, or reverting the job that withdrew them would bring them back.
    contributions.set_withdrawn_by(db, [stored.seq for stored in taken], by)
    restored = restore(engine, db, workspace, job.id)

    # Another job's source that only this one learned is no duplicate if it is sent again.
    others = {stored.origin_id for stored in own} - source_ids
    teaching = {c.origin_id for c in contributions.drawing_on(db, others) if not c.withdrawn_by}
    reverts.mark_unlearned(db, workspace, sorted(others - teaching))
    return {*restored, *(stored.memory_id for stored in (*own, *drawing))}


def _sent_again(source_id: str, job_id: str) -> Skip:
    detail = f"Job {job_id} sent this too, so it stays until that job is reverted."
    return Skip(reason="sent_again", detail=detail, source_id=source_id)
