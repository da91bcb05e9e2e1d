"""Removing what was written in sight of a source, and learning the other runs again without it."""

from collections import defaultdict

from memory_ops.engine import Engine
from memory_ops.jobs.intake import Plan, store_job
from memory_ops.jobs.sources import sources_part
from memory_ops.ledger import contributions, sources
from memory_ops.ledger.contributions import StoredContribution
from memory_ops.ledger.parts import Backlog, NewPart
from memory_ops.lifecycle.erasure.erasure import Erasure
from memory_ops.lifecycle.erasure.lessons import remove_contributions
from memory_ops.lifecycle.ledger import erasure as queries
from memory_ops.models.ids import new_id
from memory_ops.models.jobs import Skip


def remove_what_saw(erasure: Erasure, source_ids: set[str]) -> None:
    """A lesson goes whether or not it cites them. A statement beside them only loses its cue."""
    erased, uncued = [], []
    drawing = contributions.drawing_on(erasure.db, source_ids)
    unlinked = _in_sight_of(erasure, source_ids)
    for stored in {its.seq: its for its in (*drawing, *unlinked)}.values():
        if stored.cited & source_ids or stored.draft.kind == "task":
            erased.append(stored)
        else:
            uncued.append(stored)
        # Successes at one task share the wording of one of them, and each cites that one.
        if stored.draft.kind == "task" and not stored.withdrawn_by:
            erasure.to_relearn.add(stored.origin_id)
    remove_contributions(erasure, erased, uncued)


def queue_relearning(engine: Engine, erasure: Erasure) -> list[NewPart]:
    """In a job of its own, so that the erasure never waits for an LLM."""
    db, workspace = erasure.db, erasure.workspace
    together = defaultdict(list)
    for run in sources.states(db, workspace, sorted(erasure.to_relearn)):
        if run.kind == "trajectory" and not (run.replaced_by or run.sealed):
            together[run.part_id or run.id].append(run)
    queue = engine.queue_for(engine.settings.flows.trajectories.write_lessons)
    new = [sources_part("attempts", queue, runs, again=True) for runs in together.values()]
    if new:
        job_id = new_id()
        store_job(
            engine, db, workspace, "relearn", job_id, Plan(new, withdraws=True), Backlog(0, {})
        )
        detail = f"Lessons written in sight of the erased text went. Job {job_id} writes new ones."
        erasure.skipped.append(Skip(reason="relearning", detail=detail))
    return new


def _in_sight_of(erasure: Erasure, source_ids: set[str]) -> list[StoredContribution]:
    """An LLM is shown attempts at one task. A lesson that doesn't say which may have seen any."""
    db, workspace = erasure.db, erasure.workspace
    since = queries.attempts_at_same_tasks(db, workspace, sorted(source_ids))
    lessons = [its for its in contributions.drawing_on(db, since) if its.origin_id in since]
    silent = [its for its in lessons if its.draft.author != "extractive" and not its.draft.seen]
    written_at = queries.contribution_times(db, [its.seq for its in silent])
    return [
        *(its for its in lessons if source_ids.intersection(its.draft.seen)),
        *(its for its in silent if written_at[its.seq] >= since[its.origin_id]),
    ]
