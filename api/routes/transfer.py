from collections.abc import Generator
from typing import Annotated

from fastapi import Query, Request
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from memory_ops.lifecycle.transfer.export import export
from memory_ops.lifecycle.transfer.submit import submit_import
from memory_ops.models.exports import JSON_LINES, MARKDOWN, MEDIA_TYPES, ZIP, ExportFormat
from memory_ops.models.jobs import Job

from ..job_answers import Answers
from ..parameters import WORKSPACE, IdempotencyKey, TheEngine, WorkspaceName, make_router
from ..permissions import needs
from ..uploads import BINARY, streamed

router = make_router("transfer", WORKSPACE)

_FILE = {"content": {type_: {"schema": BINARY} for type_ in (JSON_LINES, MARKDOWN)}}
_EXPORT = {"content": {type_: {"schema": BINARY} for type_ in (JSON_LINES, MARKDOWN, ZIP)}}
_OWN_WORDS = "For `markdown` and `skills`: keep the words that only `single_user` lets it show."


class _Export(StreamingResponse):
    def __init__(self, blocks: Generator[bytes], media_type: str) -> None:
        super().__init__(blocks, media_type=media_type)
        self._blocks = blocks

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._blocks.close()  # a caller who hangs up must not leave the ledger's snapshot open


@router.get("/export", response_class=StreamingResponse, responses={200: _EXPORT})
def export_workspace(
    engine: TheEngine,
    workspace: WorkspaceName,
    format_: Annotated[ExportFormat, Query(alias="format")] = "remq",
    own_words: Annotated[bool, Query(description=_OWN_WORDS)] = False,
) -> StreamingResponse:
    """The workspace as it stood at one moment. ReMe's format holds active memories only.

    `markdown` holds the lessons, playbooks, rules and guides as anyone would be served them, and
    `skills` is a zip with an Agent Skill for each playbook.
    """
    return _Export(export(engine, workspace, format_, own_words=own_words), MEDIA_TYPES[format_])


@router.post("/import", status_code=202, openapi_extra={**needs("admin"), "requestBody": _FILE})
async def import_workspace(
    engine: TheEngine,
    workspace: WorkspaceName,
    request: Request,
    answers: Answers,
    replace: Annotated[bool, Query(description="Erase what the workspace holds now.")] = False,
    key: IdempotencyKey = None,
) -> Job:
    """Merge in an export, edited Markdown or a file of ReMe's. A broken file changes nothing."""
    blocks = streamed(request, MARKDOWN)
    return await answers.submitted(
        lambda: submit_import(engine, workspace, blocks, replace=replace, idempotency_key=key)
    )
