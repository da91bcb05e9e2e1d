from fastapi.concurrency import run_in_threadpool

from memory_ops.models.caller import current_caller
from memory_ops.models.retrieval import Retrieval, RetrievalRequest
from memory_ops.recall.retrieve import retrieve as recalled

from ..parameters import WORKSPACE, TheEngine, WorkspaceName, make_router
from ..permissions import needs

router = make_router("retrieval", WORKSPACE)


@router.post("/retrieve", openapi_extra=needs("read"))
async def retrieve(
    engine: TheEngine, workspace: WorkspaceName, request: RetrievalRequest
) -> Retrieval:
    """Lessons, facts about the user and tool guides that bear on a query, as one block."""
    for position, other in enumerate(request.also):
        current_caller.get().require_workspace(other, f"also[{position}]")
    # A plain `def` would make a second trip to a thread, to check the answer.
    return await run_in_threadpool(recalled, engine, workspace, request)
