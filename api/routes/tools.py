from typing import Annotated
from urllib.parse import unquote_to_bytes

from fastapi import Path, Query
from starlette.routing import Match
from starlette.types import Scope

from memory_ops.kinds.tool import recommend as recommending
from memory_ops.kinds.tool import statistics
from memory_ops.kinds.tool.checks.written import submit_rule
from memory_ops.kinds.tool.guides.submit import submit_guide
from memory_ops.kinds.tool.page import page_of
from memory_ops.kinds.tool.submit import submit_tool_calls
from memory_ops.ledger import stopped_calls
from memory_ops.models.base import Page, Time
from memory_ops.models.checks import Check, CheckRequest, NewRule, StoppedCall
from memory_ops.models.jobs import Job
from memory_ops.models.tools import (
    Recommendation,
    RecommendationRequest,
    SeriesStep,
    Tool,
    ToolCallBatch,
    ToolSeries,
    ToolSummary,
)
from memory_ops.recall.check import check
from memory_ops.text.redaction import redact_name

from ..bodies import GuardedRoute
from ..job_answers import Answers
from ..parameters import WORKSPACE, IdempotencyKey, Paged, TheEngine, WorkspaceName, make_router
from ..permissions import needs


class _SeriesRoute(GuardedRoute):
    """Routes see a decoded path, in which the tool `stocks%2Fseries` is the series of `stocks`."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        last_segment = (scope.get("raw_path") or b"series").rpartition(b"/")[2]
        if unquote_to_bytes(last_segment) != b"series":
            return Match.NONE, {}
        return super().matches(scope)


router = make_router("tools", WORKSPACE)


@router.post("/tool-calls", status_code=202)
async def add_tool_calls(
    engine: TheEngine,
    workspace: WorkspaceName,
    batch: ToolCallBatch,
    answers: Answers,
    key: IdempotencyKey = None,
) -> Job:
    """Record calls. The statistics count them at once; the job embeds their tasks."""
    return await answers.submitted(lambda: submit_tool_calls(engine, workspace, batch, key))


@router.get("/tools")
def list_tools(engine: TheEngine, workspace: WorkspaceName, paging: Paged) -> Page[ToolSummary]:
    """By name."""
    with engine.ledger.read() as db:
        return statistics.summaries(db, workspace, paging)


@router.post("/tools/recommend", openapi_extra=needs("read"))
def recommend(
    engine: TheEngine, workspace: WorkspaceName, request: RecommendationRequest
) -> Recommendation:
    """Rank tools for a task, by how they did on similar tasks and recently."""
    return recommending.recommend(engine, workspace, request)


@router.post("/check", openapi_extra=needs("read"))
def check_call(engine: TheEngine, workspace: WorkspaceName, request: CheckRequest) -> Check:
    """Ask whether a call that is about to be made is likely to go wrong."""
    return check(engine, workspace, request)


@router.get("/stopped-calls")
def list_stopped_calls(
    engine: TheEngine,
    workspace: WorkspaceName,
    paging: Paged,
    tool: str | None = None,
    rule: Annotated[str | None, Query(description="A warning's `rule_id`.")] = None,
    since: Time | None = None,
) -> Page[StoppedCall]:
    """The calls that checks stopped, newest first."""
    with engine.ledger.read() as db:
        return stopped_calls.list_page(
            db, workspace, paging, tool=tool and redact_name(tool), rule=rule, since=since
        )


@router.post("/tools/{tool:text}/rules", status_code=202)
async def add_rule(
    engine: TheEngine,
    workspace: WorkspaceName,
    tool: Annotated[str, Path(min_length=1, max_length=256)],
    rule: NewRule,
    answers: Answers,
    key: IdempotencyKey = None,
) -> Job:
    """Write a rule for a tool. Checks apply it once the job has succeeded."""
    return await answers.submitted(lambda: submit_rule(engine, workspace, tool, rule, key))


@router.post("/tools/{tool:text}/guide", status_code=202)
async def update_guide(
    engine: TheEngine,
    workspace: WorkspaceName,
    tool: str,
    answers: Answers,
    key: IdempotencyKey = None,
) -> Job:
    """Bring a tool's guide and rules up to date now, instead of when that falls due."""
    return await answers.submitted(lambda: submit_guide(engine, workspace, tool, key))


def tool_series(
    engine: TheEngine,
    workspace: WorkspaceName,
    tool: str,
    step: SeriesStep = "day",
    since: Time | None = None,
    until: Time | None = None,
    limit: Annotated[int, Query(ge=1, le=1_000, description="The latest so many points.")] = 100,
) -> ToolSeries:
    """How a tool's calls went, by the hour or the day."""
    with engine.ledger.read() as db:
        return statistics.series(db, workspace, redact_name(tool), step, since, until, limit)


router.add_api_route("/tools/{tool:text}/series", tool_series, route_class_override=_SeriesRoute)


@router.get("/tools/{tool:text}")
def get_tool(engine: TheEngine, workspace: WorkspaceName, tool: str) -> Tool:
    """A tool's statistics, its guide and its rules."""
    with engine.ledger.read() as db:
        return page_of(db, workspace, redact_name(tool))
