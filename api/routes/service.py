from fastapi import Request

from memory_ops.jobs.rebuild import submit_reindex
from memory_ops.ledger import index_state
from memory_ops.lifecycle.check import submit_check
from memory_ops.lifecycle.keys import current_access
from memory_ops.memories.compact import submit_compact
from memory_ops.models.jobs import Job
from memory_ops.models.keys import Access
from memory_ops.models.service import Readiness

from ..job_answers import Answers
from ..parameters import IdempotencyKey, TheEngine, make_router
from ..permissions import needs

router = make_router("service")


@router.get("/health")
async def health() -> dict[str, str]:
    """The process answers."""
    return {"status": "healthy"}


@router.get("/ready")
def ready(engine: TheEngine, request: Request) -> Readiness:
    """The ledger answers and takes writes, which is all that accepting one needs."""
    engine.ledger.require_writable()
    with engine.ledger.read() as db:
        index_state.live(db)
    return Readiness(
        version=request.app.version,
        llm=engine.settings.llm.model,
        embedding_model=engine.settings.embedding.model,
    )


@router.get("/v1/access", openapi_extra=needs("read", checks_workspaces=True))
async def get_access() -> Access:
    """The name, role and workspaces of the key that asks."""
    return current_access()


@router.post("/v1/reindex", status_code=202, openapi_extra=needs("admin"))
async def reindex(engine: TheEngine, answers: Answers) -> Job:
    """Rebuild the index from the ledger, in the store and with the model that are now set."""
    return await answers.submitted(lambda: submit_reindex(engine))


@router.post("/v1/compact", status_code=202, openapi_extra=needs("admin"))
async def compact(engine: TheEngine, answers: Answers) -> Job:
    """Give the embedded index an HNSW graph, and clear deleted points from its files."""
    return await answers.submitted(lambda: submit_compact(engine))


@router.post("/v1/check", status_code=202, openapi_extra=needs("admin"))
async def check(
    engine: TheEngine, answers: Answers, key: IdempotencyKey = None, repair: bool = False
) -> Job:
    """Test that the index agrees with the ledger, and with `repair` make it agree."""
    return await answers.submitted(lambda: submit_check(engine, repair=repair, idempotency_key=key))
