from collections.abc import Generator
from typing import Annotated, Literal

from fastapi import Query, Request
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from memory_ops.lifecycle.transfer.export import export
from memory_ops.lifecycle.transfer.submit import submit_import
from memory_ops.models.jobs import Job

from ..job_answers import Answers
from ..parameters import WORKSPACE, IdempotencyKey, TheEngine, WorkspaceName, make_router
from ..permissions import needs
from ..uploads import BINARY, JSON_LINES, streamed

router = make_router("transfer", WORKSPACE)

_FILE = {"content": {JSON_LINES: {"schema": BINARY}}}


class _Export(StreamingResponse):
    def __init__(self, blocks: Generator[bytes]) -> None:
        super().__init__(blocks, media_type=JSON_LINES)
        self._blocks = blocks

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._blocks.close()  # a caller who hangs up must not leave the ledger's snapshot open


@router.get("/export", response_class=StreamingResponse, responses={200: _FILE})
def export_workspace(
    engine: TheEngine,
    workspace: WorkspaceName,
    format_: Annotated[Literal["remq", "reme"], Query(alias="format")] = "remq",
) -> StreamingResponse:
    """The workspace as it stood at one moment. ReMe's format holds active memories only."""
    return _Export(export(engine, workspace, format_))


@router.post("/import", status_code=202, openapi_extra={**needs("admin"), "requestBody": _FILE})
async def import_workspace(
    engine: TheEngine,
    workspace: WorkspaceName,
    request: Request,
    answers: Answers,
    replace: Annotated[bool, Query(description="Erase what the workspace holds now.")] = False,
    key: IdempotencyKey = None,
) -> Job:
    """Merge in an export, or a file of ReMe's. If any line is broken, nothing changes."""
    blocks = streamed(request)
    return await answers.submitted(
        lambda: submit_import(engine, workspace, blocks, replace=replace, idempotency_key=key)
    )
