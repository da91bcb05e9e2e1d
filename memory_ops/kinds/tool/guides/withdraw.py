"""Writing guides again, when calls are gone, a job is reverted or `single_user` has changed."""

from collections.abc import Iterable

from sqlalchemy import Connection

from memory_ops.kinds.tool.guides.edition import Edition, edition_of, memory_id_of
from memory_ops.kinds.tool.guides.measure import measure, record_of
from memory_ops.kinds.tool.guides.publish import publish
from memory_ops.kinds.tool.ledger import guides
from memory_ops.ledger import memories, workspaces
from memory_ops.memories.derive import derive_again
from memory_ops.models.errors import Conflict
from memory_ops.models.jobs import Job, JobResult, Skip

_FOLLOWS_FROM_CALLS = (
    "this job only brought a guide in line with its tool's calls: revert the jobs that sent them,"
    " or roll the guide back, or retire it"
)
_COUNTS_STAY = Skip(
    reason="follows_from_calls",
    detail="The LLM's advice and verdicts are taken back. The rest of the guide follows from the"
    " tool's calls, and stays until the jobs that sent them are reverted.",
)


def withdraw_update(db: Connection, workspace: str, job: Job, by: str) -> JobResult:
    """Revert a job that updated a guide, or refuse if all that it wrote would still be served."""
    tool = guides.guide_written_by(db, workspace, job.id)
    if tool is not None and job.result.created:
        guides.revert(db, workspace, job.id, by)
        return JobResult(updated=_unpublish(db, workspace, tool, by))
    if guides.has_advised(db, workspace, job.id):
        changed = withdraw_from_guides(db, workspace, [], by, erase=False, reverted_job=job.id)
        return JobResult(updated=changed, skipped=[_COUNTS_STAY])
    if job.status == "succeeded" or tool is not None:
        raise Conflict(_FOLLOWS_FROM_CALLS, code="not_revertible")
    return JobResult()


def withdraw_from_guides(
    db: Connection,
    workspace: str,
    tools: Iterable[str],
    job_id: str,
    *,
    erase: bool,
    reverted_job: str | None = None,
) -> list[str]:
    """Write the guides again from what is left, with no LLM; return the memories to index.

    Call it in the transaction of `record.withdraw`, with the tools that lost calls. The edits and
    verdicts of `reverted_job` go too. `erase` also deletes each guide's earlier versions, since
    any of them may hold words from those calls. Text that a person wrote into a guide stays.
    """
    reverted = guides.revert(db, workspace, reverted_job, job_id) if reverted_job else set()
    changed = []
    for tool in sorted({*tools, *reverted}):
        memory_id = memory_id_of(workspace, tool)
        if not memories.versions(db, workspace, [memory_id]):
            guides.delete(db, workspace, tool)  # it was never written, or its memory was erased
            continue
        record = record_of(db, workspace, tool)
        judged_through = edition_of(db, workspace, tool).judged_through
        measured = measure(record) if record else None
        changed += publish(db, workspace, tool, job_id, measured, judged_through).updated
        if erase:
            version = memories.versions(db, workspace, [memory_id])[memory_id]
            guides.erase_history(db, workspace, memory_id, before_version=version)
    return changed


def _unpublish(db: Connection, workspace: str, tool: str, job_id: str) -> list[str]:
    """The tool has no guide again, until its next update."""
    memory_id, ids_used = memory_id_of(workspace, tool), edition_of(db, workspace, tool).ids_used
    guides.save(db, workspace, tool, job_id, Edition(ids_used=ids_used).model_dump(mode="json"))
    guides.put_contribution(db, workspace, memory_id, job_id, None)
    stored = memories.load(db, workspace, [memory_id])
    return [its.memory.id for its in stored if derive_again(db, its, job_id=job_id)]


def reword_guide(db: Connection, workspace: str, tool: str) -> None:
    edition = edition_of(db, workspace, tool)
    if edition.bullets and edition.single_user != workspaces.is_single_user(db, workspace):
        record = record_of(db, workspace, tool)
        job_id = guides.written_by(db, workspace, tool)
        measured = measure(record) if record else None
        publish(db, workspace, tool, job_id, measured, edition.judged_through, "reworded")
