"""What a route asks of its caller. One that says nothing gets the strict reading."""

from typing import Any

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute

from memory_ops.jobs.control import get_job, workspace_of
from memory_ops.models.caller import current_caller
from memory_ops.models.errors import NotFound
from memory_ops.models.jobs import ADMINS_JOBS
from memory_ops.models.keys import Role
from memory_ops.models.workspaces import WHOLE_STORE

from .public_paths import is_public

_ROLE, _OWN_CHECK = "x-role", "x-checks-workspaces"
_ROLE_BY_METHOD: dict[str, Role] = {"GET": "read", "DELETE": "admin"}


def needs(role: Role, *, checks_workspaces: bool = False) -> dict[str, Any]:
    """For a route's `openapi_extra`.

    With `checks_workspaces` the route itself holds the caller to their workspaces. Otherwise that
    is the path's workspace, or its job's, and with neither the key must be for every workspace.
    """
    return {_ROLE: role, _OWN_CHECK: checks_workspaces}


async def authorize(route: APIRoute, request: Request) -> None:
    if is_public(request.scope["path"]):
        return
    caller, declared, named = current_caller.get(), route.openapi_extra or {}, request.path_params
    caller.require_role(declared.get(_ROLE) or _ROLE_BY_METHOD.get(request.method, "write"))
    if "job_id" in named and request.method != "GET" and caller.role != "admin":
        job = await run_in_threadpool(get_job, request.app.state.engine, named["job_id"])
        if job.kind in ADMINS_JOBS and caller.may_use(job.workspace or WHOLE_STORE):
            caller.require_role("admin")
    if caller.workspaces is None or declared.get(_OWN_CHECK):
        return
    if "workspace" in named:
        caller.require_workspace(named["workspace"])
    elif "job_id" in named:
        engine = request.app.state.engine
        if not caller.may_use(await run_in_threadpool(workspace_of, engine, named["job_id"])):
            raise NotFound("there is no such job")
    else:
        caller.require_every_workspace()
