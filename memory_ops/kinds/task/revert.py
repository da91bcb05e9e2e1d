"""What a revert means for runs: their scores and their earlier forms."""

from collections import defaultdict

from memory_ops.engine import Engine
from memory_ops.jobs.sources import sources_part
from memory_ops.kinds.task import rescore
from memory_ops.kinds.task.submit import ATTEMPTS_IN_A_PART
from memory_ops.ledger.database import batches
from memory_ops.memories.kind import Reverting


def revert_runs(engine: Engine, revert: Reverting) -> None:
    db, workspace = revert.db, revert.workspace
    settled = rescore.settle_after_revert(engine, db, workspace, revert.aside, revert.by)
    revert.result.skipped += settled.skipped
    # An earlier form that is current again has its calls recorded again.
    runs = [run for run in revert.current_again if run.kind == "trajectory" and not run.sealed]
    together = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.seq):
        together[run.job_id, run.task_id or run.id].append(run)
    revert.parts.extend(
        sources_part("attempts", rescore.learning_queue(engine), batch)
        for its_runs in together.values()
        for batch in batches(its_runs, ATTEMPTS_IN_A_PART)
    )
    revert.parts.extend(settled.parts)
