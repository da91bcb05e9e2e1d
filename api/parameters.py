"""The parameters that routes share. Each is async, which spares it a trip to a thread."""

from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Request
from starlette.convertors import PathConvertor, register_url_convertor

from memory_ops.engine import Engine
from memory_ops.ledger.pages import Paging
from memory_ops.models.service import Problem
from memory_ops.models.workspaces import check_name

from .bodies import GuardedRoute

WORKSPACE = "/v1/workspaces/{workspace}"


class _AnyText(PathConvertor):
    regex = r"[\s\S]+"  # `path` would stop at a line break, and so name another user or tool


register_url_convertor("text", _AnyText())


def make_router(tag: str, prefix: str = "") -> APIRouter:
    return APIRouter(
        prefix=prefix,
        tags=[tag],
        route_class=GuardedRoute,
        responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
    )


async def _engine(request: Request) -> Engine:
    engine: Engine = request.app.state.engine
    return engine


async def _workspace(workspace: str) -> str:
    return check_name(workspace)


async def _paging(
    limit: Annotated[int, Query(ge=1, le=1_000)] = 100, cursor: str | None = None
) -> Paging:
    return Paging(limit, cursor)


TheEngine = Annotated[Engine, Depends(_engine)]
WorkspaceName = Annotated[str, Depends(_workspace)]
Paged = Annotated[Paging, Depends(_paging)]
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=256,
        description="Sending the same request with the same key returns the first one's job.",
    ),
]
