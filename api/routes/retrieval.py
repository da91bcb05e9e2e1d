from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from memory_ops.models.caller import current_caller
from memory_ops.models.retrieval import Retrieval, RetrievalRequest
from memory_ops.models.workspaces import check_name
from memory_ops.recall.retrieve import retrieve as recalled

from ..parameters import WORKSPACE, make_router
from ..permissions import needs

router = make_router("retrieval", WORKSPACE)


# It takes no dependencies and writes its own JSON: FastAPI is slow at both, for so short a call.
@router.post("/retrieve", response_model=Retrieval, openapi_extra=needs("read"))
async def retrieve(http: Request, workspace: str, request: RetrievalRequest) -> Response:
    """Lessons, facts about the user and tool guides that bear on a query, as one block."""
    check_name(workspace)
    for position, other in enumerate(request.also):
        current_caller.get().require_workspace(other, f"also[{position}]")
    found = await run_in_threadpool(recalled, http.app.state.engine, workspace, request)
    return Response(found.model_dump_json(), media_type="application/json")
