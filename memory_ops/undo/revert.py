"""Reverting a job. Like an erasure it takes effect as it is accepted, but it deletes no source."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.errors import Conflict
from memory_ops.jobs.control import stop, workspace_of
from memory_ops.jobs.intake import Plan, accept
from memory_ops.jobs.sources import sources_part
from memory_ops.ledger import audit, contributions, former_calls, jobs, reverts, sources
from memory_ops.ledger.database import batches
from memory_ops.ledger.parts import NewPart
from memory_ops.ledger.sources import SourceState
from memory_ops.ledger.wipe import ERASURE
from memory_ops.models.jobs import Job, JobResult, Skip
from memory_ops.outcomes.forget import take_back_scores
from memory_ops.personal import profile_jobs
from memory_ops.personal.validity import derive_with_dependants
from memory_ops.redaction import redact
from memory_ops.task import rescore
from memory_ops.task.submit import ATTEMPTS_IN_A_PART
from memory_ops.tool import vectors
from memory_ops.tool.guides import submit as guide_jobs
from memory_ops.tool.guides.edition import memory_id_of
from memory_ops.tool.guides.take_back import take_back, take_back_update
from memory_ops.tool.record import withdraw
from memory_ops.transfer.take_back import drop_imported_edits
from memory_ops.undo.kept import kept_by_edits, sent_before
from memory_ops.undo.restore import restore

KIND = "revert"
_REFUSALS = {
    ERASURE: "an erasure can't be undone",
    KIND: "a revert can't be reverted: send the first job's input again",
    rescore.KIND: "a score isn't reverted: report the right one",
    profile_jobs.KIND: "a profile follows from its facts: retire a fact, or revert its job",
    vectors.PART_KIND: "this job taught nothing: it only embedded the tasks of stored calls",
}


class _RevertedBefore(Exception):
    def __init__(self, by: Job) -> None:
        self.by = by


def revert_job(engine: Engine, job_id: str, reason: str | None = None) -> Job:
    """Returns the job that reverts it, which is the same one however often it is asked."""
    workspace = workspace_of(engine, job_id)

    def plan(db: Connection, by: str) -> Plan:
        job = jobs.get(db, job_id)
        if job.reverted_by:
            raise _RevertedBefore(jobs.get(db, job.reverted_by))
        if job.workspace is None or job.kind in _REFUSALS:
            refusal = _REFUSALS.get(job.kind, "this job taught nothing")
            raise Conflict(refusal, code="not_revertible")
        stop(db, job_id)
        reverts.add(db, workspace, job_id, by)
        audit.record(db, workspace, "job.reverted", job_id, reason and redact(reason))
        return Plan(_take_back(engine, db, workspace, job, by), takes_back=True)

    try:
        return accept(engine, workspace, KIND, plan, None)
    except _RevertedBefore as before:
        return before.by


def _take_back(engine: Engine, db: Connection, workspace: str, job: Job, by: str) -> list[NewPart]:
    if job.kind == guide_jobs.KIND:
        result = take_back_update(db, workspace, job, by)
        result.skipped += kept_by_edits(db, workspace, [*job.result.created, *job.result.updated])
        return [NewPart(KIND, "direct", {}, result=result)]

    brought = reverts.brought_by(db, workspace, job.id)
    heirs = reverts.sent_again(db, job, set(brought))
    reverts.hand_over(db, workspace, job.id, heirs)
    handed_over = sources.states(db, workspace, list(heirs))
    ids = [id_ for id_ in brought if id_ not in heirs]
    take_back_scores(db, workspace, ids)
    current_again = sources.states(db, workspace, reverts.set_aside(db, workspace, ids, by))
    touched = _withdraw_lessons(db, workspace, job.id, set(ids), by)

    former_calls.note(db, workspace, "job_id", [job.id])
    former_calls.note(db, workspace, "source_id", ids)
    tools = withdraw(db, workspace, job_id=job.id, source_ids=ids)
    guides = take_back(db, workspace, tools, by, erase=False, reverted_job=job.id)

    unedited = drop_imported_edits(db, workspace, job, touched, by)
    derived = derive_with_dependants(db, workspace, touched, job_id=by)
    reverts.forget_messages(db, workspace, ids)  # last: their claims lead to the other facts
    aside = sources.states(db, workspace, ids)
    settled = rescore.settle_after_revert(engine, db, workspace, aside, by)
    result = JobResult(
        created=derived.created,
        updated=list(dict.fromkeys([*derived.updated, *unedited, *guides])),
        skipped=[_sent_again(source_id, heir) for source_id, heir in heirs.items()],
    )
    result.skipped += settled.skipped
    result.skipped += sent_before(db, workspace, job, brought)
    of_tools = (memory_id_of(workspace, tool) for tool in tools)
    result.skipped += kept_by_edits(db, workspace, [*touched, *of_tools])
    return [
        NewPart(KIND, "direct", {}, result=result),
        *_learning_parts(engine, db, workspace, aside, current_again, handed_over),
        *settled.parts,
    ]


def _withdraw_lessons(
    db: Connection, workspace: str, job_id: str, source_ids: set[str], by: str
) -> set[str]:
    """Take back what the job or its sources taught, and restore what that displaced."""
    drawing = contributions.drawing_on(db, source_ids)
    for stored in drawing:
        if not stored.cited & source_ids:
            contributions.drop_cue(db, stored)
    own = contributions.having(db, workspace, "job_id", [job_id])
    taken = [*own, *(stored for stored in drawing if stored.cited & source_ids)]
    # The withdrawn ones too, or reverting the job that withdrew them would bring them back.
    contributions.set_withdrawn_by(db, [stored.seq for stored in taken], by)
    restored = restore(db, workspace, job_id)

    # Another job's source that only this one learned is no duplicate if it is sent again.
    others = {stored.origin_id for stored in own} - source_ids
    teaching = {c.origin_id for c in contributions.drawing_on(db, others) if not c.withdrawn_by}
    reverts.mark_unlearned(db, workspace, sorted(others - teaching))
    return {*restored, *(stored.memory_id for stored in (*own, *drawing))}


def _learning_parts(
    engine: Engine,
    db: Connection,
    workspace: str,
    aside: Sequence[SourceState],
    current_again: Sequence[SourceState],
    handed_over: Sequence[SourceState],
) -> list[NewPart]:
    """Record the calls of runs that are current again, and redo the later comparisons."""
    lane = engine.lane_for(engine.settings.flows.trajectories.write_lessons)
    moved = [*aside, *handed_over]
    later = [] if lane == "llm" else _compared_since(db, workspace, moved, current_again)
    runs = [r for r in current_again if r.kind == "trajectory" and not r.sealed and r not in later]
    together = defaultdict(list)
    for run in sorted([*runs, *later], key=lambda run: run.seq):
        # By job and not by part: a run that was handed over belongs beside its new job's.
        together[run.job_id, run.task_id or run.id, run in later].append(run)
    return [
        sources_part("attempts", lane, batch, again=again)
        for (*_, again), its_runs in together.items()
        for batch in batches(its_runs, ATTEMPTS_IN_A_PART)
    ]


def _compared_since(
    db: Connection,
    workspace: str,
    aside: Sequence[SourceState],
    current_again: Sequence[SourceState],
) -> list[SourceState]:
    """Later attempts at the same tasks, which would have been compared with other runs.

    Only those that code learned: an LLM would reword what their own jobs taught.
    """
    tasks = sorted({run.task_id for run in (*aside, *current_again) if run.task_id})
    if not tasks:
        return []
    later = sources.attempts_after(db, workspace, tasks, min(run.seq for run in aside) - 1)
    lessons = contributions.drawing_on(db, [run.id for run in later])
    by_llm = {stored.origin_id for stored in lessons if stored.draft.author != "extractive"}
    return [run for run in later if run.learned_at and run.id not in by_llm]


def _sent_again(source_id: str, job_id: str) -> Skip:
    detail = f"Job {job_id} sent this too, so it stays until that job is reverted."
    return Skip(reason="sent_again", detail=detail, source_id=source_id)
