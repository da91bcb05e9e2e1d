"""ReMe 0.2's flows, each a route at the root."""

import time
from collections.abc import Callable, Coroutine, Mapping
from typing import Annotated, Any

from fastapi import Body, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import SkipValidation, ValidationError
from starlette.datastructures import MutableHeaders

from memory_ops.compat.answers import Envelope, Queued, conclude, failure
from memory_ops.compat.flows import DEMOS, FLOWS, Flow
from memory_ops.compat.folders import for_the_network
from memory_ops.compat.requests import StoreAction, Write
from memory_ops.engine import Engine
from memory_ops.models.errors import CallerError, QueueFull, RateLimited, RemqError
from memory_ops.text.redaction import redact

from ..bodies import GuardedRoute
from ..gate import LISTENER
from ..job_answers import wait_for
from ..parameters import TheEngine, make_router
from ..permissions import needs
from ..problems import MalformedBody, NotJson

_MOST_FAULTS = 20

router = make_router("reme")


async def _run_flow(
    engine: Engine, flow: Flow[Any], fields: Mapping[str, Any], request: Request
) -> Envelope:
    """A read that fails raises, since callers put its answer into a prompt unchecked.

    A write that fails says so in the envelope, unless the caller has only to slow down.
    """
    flow.authorize(fields)
    asked = await run_in_threadpool(flow.request.model_validate, fields)
    if isinstance(asked, StoreAction) and request.scope.get(LISTENER) == "network":
        engine = for_the_network(engine)
    if not isinstance(asked, Write):
        read = await run_in_threadpool(flow.run, engine, asked)
        assert isinstance(read, Envelope)
        return read
    try:
        outcome = await run_in_threadpool(flow.run, engine, asked)
    except (QueueFull, RateLimited):
        raise
    except RemqError as error:
        outcome = failure(error.code, str(error))
    if isinstance(outcome, Queued):
        outcome = await _concluded(engine, outcome, asked.wait, request)
    outcome.metadata = {**flow.blank(), "job_id": None, "job_ids": [], **outcome.metadata}
    return outcome


async def _concluded(engine: Engine, queued: Queued, wait: bool, request: Request) -> Envelope:
    give_up_at = time.monotonic() + engine.settings.reme.wait_seconds
    jobs = [
        await wait_for(engine, job.id, give_up_at, request) if wait and not job.finished else job
        for job in queued.jobs
    ]
    return await run_in_threadpool(conclude, queued, jobs, waited=wait)


class _ReMeRoute(GuardedRoute):
    """Takes a body with no declared type, and answers bad input in FastAPI's own shape."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def like_reme(request: Request) -> Response:
            # A web page can send such a body too, but the gate turns away other sites' pages.
            MutableHeaders(scope=request.scope).setdefault("content-type", "application/json")
            try:
                return await handle(Request(request.scope, request.receive))
            except RequestValidationError as error:
                faults = list(error.errors())
            except CallerError as error:
                if type(error) not in (CallerError, MalformedBody, NotJson):
                    raise
                faults = [_as_fault(error)]
            return JSONResponse({"detail": list(map(_shown, faults[:_MOST_FAULTS]))}, 422)

        return like_reme


def _as_fault(error: CallerError) -> dict[str, Any]:
    place = ["header" if isinstance(error, NotJson) else "body", *filter(None, [error.field])]
    kind = "json_invalid" if isinstance(error, MalformedBody) else error.code
    return {"type": kind, "loc": place, "msg": str(error)}


def _shown(fault: Mapping[str, Any]) -> dict[str, Any]:
    given = fault.get("input", {})
    return {
        "type": fault["type"],
        "loc": [redact(step) if isinstance(step, str) else step for step in fault["loc"]],
        "msg": fault["msg"],
        # It may hold a secret, so only its type is shown.
        "input": type(given)() if type(given) in (str, int, float, bool, list, dict) else None,
    }


def _add_route(name: str, flow: Flow[Any]) -> None:
    async def run(engine: TheEngine, request: Request, fields: Any) -> Envelope:
        if not isinstance(fields, dict):
            raise MalformedBody("the body must be a JSON object")
        try:
            return await _run_flow(engine, flow, fields, request)
        except ValidationError as error:
            faults = [{**fault, "loc": ("body", *fault["loc"])} for fault in error.errors()]
            raise RequestValidationError(faults) from None

    # The model only documents the body: it is validated after the caller has been checked.
    run.__annotations__["fields"] = Annotated[flow.request, SkipValidation, Body()]
    router.add_api_route(
        f"/{name}",
        run,
        methods=["POST"],
        name=name,
        description=flow.description,
        include_in_schema=name not in DEMOS,
        openapi_extra=needs(flow.role, checks_workspaces=True),
        route_class_override=_ReMeRoute,
    )


for _name, _flow in (FLOWS | DEMOS).items():
    _add_route(_name, _flow)
