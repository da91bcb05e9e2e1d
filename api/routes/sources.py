from typing import Annotated

from fastapi import Query, Request

from memory_ops.kinds.task.ingest import ingest
from memory_ops.kinds.task.submit import submit_trajectories
from memory_ops.ledger import sources
from memory_ops.lifecycle.relearn import submit_relearn
from memory_ops.models.base import Page
from memory_ops.models.exports import JSON_LINES
from memory_ops.models.jobs import Job
from memory_ops.models.sources import Ingested, Source
from memory_ops.traces.batch import TraceBatch

from ..job_answers import Answers
from ..parameters import WORKSPACE, IdempotencyKey, Paged, TheEngine, WorkspaceName, make_router
from ..uploads import BINARY, FORM, uploaded

router = make_router("sources", WORKSPACE)

_FORM = {"type": "object", "properties": {"file": {"type": "array", "items": BINARY}}}
_FILES = {"content": {JSON_LINES: {"schema": BINARY}, FORM: {"schema": _FORM}}}


@router.post("/trajectories", status_code=202)
async def add_trajectories(
    engine: TheEngine,
    workspace: WorkspaceName,
    batch: TraceBatch,
    answers: Answers,
    key: IdempotencyKey = None,
) -> Job:
    """Store runs of an agent, in any trace format, and queue them to be distilled into lessons."""
    return await answers.submitted(
        lambda: submit_trajectories(engine, workspace, batch, key, batch.skipped)
    )


@router.post("/ingest", status_code=202, name="ingest", openapi_extra={"requestBody": _FILES})
def ingest_files(
    engine: TheEngine,
    workspace: WorkspaceName,
    request: Request,
    score: Annotated[
        float | None, Query(ge=0, le=1, description="For runs that have none.")
    ] = None,
    name: Annotated[str, Query(min_length=1, description="What errors call the file.")] = "file",
    key: IdempotencyKey = None,
) -> Ingested:
    """Read a file of traces, or a form of several, as `remq ingest` does, and queue its runs."""
    return ingest(engine, workspace, uploaded(request, name), score, key)


@router.post("/relearn", status_code=202)
async def relearn(
    engine: TheEngine, workspace: WorkspaceName, answers: Answers, key: IdempotencyKey = None
) -> Job:
    """Distil the stored sources again, after adding or changing the LLM."""
    return await answers.submitted(lambda: submit_relearn(engine, workspace, key))


@router.get("/sources")
def list_sources(
    engine: TheEngine, workspace: WorkspaceName, paging: Paged, memory_id: str | None = None
) -> Page[Source]:
    """Newest first, without their content. `memory_id` keeps those behind one memory."""
    with engine.ledger.read() as db:
        return sources.list_page(db, workspace, memory_id, paging)


@router.get("/sources/{source_id}")
def get_source(engine: TheEngine, workspace: WorkspaceName, source_id: str) -> Source:
    with engine.ledger.read() as db:
        return sources.get(db, workspace, source_id)
