"""What a revert means for runs: their scores, their earlier forms and later comparisons."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.sources import sources_part
from memory_ops.kinds.task import rescore
from memory_ops.kinds.task.submit import ATTEMPTS_IN_A_PART
from memory_ops.ledger import contributions, sources
from memory_ops.ledger.database import batches
from memory_ops.ledger.parts import NewPart
from memory_ops.ledger.sources import SourceState
from memory_ops.memories.kind import Reverting


def revert_runs(engine: Engine, revert: Reverting) -> None:
    db, workspace = revert.db, revert.workspace
    settled = rescore.settle_after_revert(engine, db, workspace, revert.aside, revert.by)
    revert.result.skipped += settled.skipped
    moved = (revert.aside, revert.current_again, revert.handed_over)
    revert.parts.extend([*_learning_parts(engine, db, workspace, *moved), *settled.parts])


def _learning_parts(
    engine: Engine,
    db: Connection,
    workspace: str,
    aside: Sequence[SourceState],
    current_again: Sequence[SourceState],
    handed_over: Sequence[SourceState],
) -> list[NewPart]:
    """Record the calls of runs that are current again, and redo the later comparisons."""
    queue = engine.queue_for(engine.settings.flows.trajectories.write_lessons)
    moved = [*aside, *handed_over]
    later = [] if queue == "llm" else _compared_since(db, workspace, moved, current_again)
    runs = [r for r in current_again if r.kind == "trajectory" and not r.sealed and r not in later]
    together = defaultdict(list)
    for run in sorted([*runs, *later], key=lambda run: run.seq):
        # By job and not by part: a run that was handed over belongs beside its new job's.
        together[run.job_id, run.task_id or run.id, run in later].append(run)
    return [
        sources_part("attempts", queue, batch, again=again)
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
