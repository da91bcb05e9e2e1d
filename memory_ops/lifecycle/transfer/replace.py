"""Erasing what a workspace holds, for an import that replaces it."""

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.control import stop
from memory_ops.jobs.work import Deferred
from memory_ops.ledger import audit, wipe
from memory_ops.ledger.parts import Part
from memory_ops.lifecycle.erasure.workspace import removed_of
from memory_ops.lifecycle.ledger import import_turns
from memory_ops.models.errors import PermanentError
from memory_ops.models.jobs import Removed

_SPARED = (
    *("audit", "token_use", "import_uploads", "import_chunks"),
    *("holdouts", "experiments", "runs", "run_fences"),
    *("webhooks", "webhook_events"),
    *("jobs", "parts", "reverts"),  # whoever waits for a job must still find it
)


def make_way(db: Connection, part: Part) -> Removed:
    """In the import's transaction. Its sender couldn't know of later writes, so those stop it."""
    workspace = part.workspace
    if count := import_turns.writes_since(db, workspace, part.job_id):
        raise PermanentError(
            f"nothing was imported, as replacing the workspace would erase {count:,} write(s) "
            "made after this import was accepted. To erase them too, retry the job",
            code="workspace_changed",
        )
    import_turns.drop_quotes(db, workspace)
    for job_id in import_turns.unfinished_work(db, workspace):
        stop(db, job_id)
    lost = wipe.delete_rows(db, workspace, keep_job=part.job_id, spare=_SPARED)
    audit.record(db, workspace, import_turns.REPLACED, part.job_id)
    return removed_of(lost)


def scrub_replaced(engine: Engine, part: Part) -> None:
    """Clear the ledger's files of the old text, as any erasure does."""
    with engine.ledger.read() as db:
        replaced_at = import_turns.replaced_at(db, part.workspace, part.job_id)
    if replaced_at and not engine.ledger.scrub(replaced_at):
        raise Deferred(delay=engine.settings.jobs.backoff_seconds)
