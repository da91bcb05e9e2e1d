"""Remq's own tools. Each has the name of its Python method and takes the body of its route."""

from importlib.resources import files
from typing import Any

from mcp import types
from pydantic import BaseModel, Field

from memory_ops.models.base import Answer
from memory_ops.models.checks import CheckRequest, RuleWarning
from memory_ops.models.errors import CallerError, PermanentError
from memory_ops.models.jobs import Job
from memory_ops.models.memories import MemoryBatch, MemoryKind
from memory_ops.models.outcomes import NewOutcome, Outcome
from memory_ops.models.personal import Conversation
from memory_ops.models.retrieval import RetrievalRequest
from memory_ops.models.sources import TrajectoryBatch
from memory_ops.models.tools import Recommendation, RecommendationRequest, ToolCallBatch
from memory_ops.models.workspaces import check_name

from .schemas import FOR_PROGRAMS, input_schema
from .tool import Arguments, Routes, Tool, Toolset, text_result

_NOTE_WAIT_SECONDS = 20
_WORKSPACE = {"type": "string", "description": "Leave it out, unless you were told which to use."}

_READS = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = types.ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


class Recalled(Answer):
    id: str
    kind: MemoryKind
    relevance: float


class Recall(Answer):
    """A retrieval in which each memory's words stand once, so that `max_tokens` holds."""

    retrieval_id: str
    text: str = Field(description="What was recalled; empty when nothing is relevant.")
    memories: list[Recalled]
    withheld: bool


class Advice(Answer):
    """A check without its refusal, since a model that asks has had no call stopped."""

    warnings: list[RuleWarning]
    withheld: bool


def _posting(
    name: str,
    title: str,
    description: str,
    *,
    path: str,
    takes: dict[str, Any],
    gives: type[BaseModel],
    hints: types.ToolAnnotations,
    wait: float = 0,
) -> Tool:
    async def run(routes: Routes, arguments: Arguments) -> types.CallToolResult:
        body = {key: value for key, value in arguments.items() if value is not None}
        workspace = _workspace(body.pop("workspace", "") or routes.default_workspace)
        params = {"wait": wait} if wait else {}
        answer = gives.model_validate(
            await routes.post("v1", "workspaces", workspace, *path.split("/"), body=body, **params)
        )
        if isinstance(answer, Job) and answer.status == "failed" and answer.error:
            raise PermanentError(
                f"job {answer.id} failed: {answer.error.message}", code=answer.error.code
            )
        return _structured(answer)

    listing = types.Tool(
        name=name,
        title=title,
        description=description,
        input_schema=takes | {"properties": takes["properties"] | {"workspace": _WORKSPACE}},
        output_schema=gives.model_json_schema(mode="serialization"),
        annotations=hints,
    )
    return Tool(listing, run)


def _workspace(given: object) -> str:
    if not isinstance(given, str):
        raise CallerError("must be text", field="workspace")
    return check_name(given)


async def _get_job(routes: Routes, arguments: Arguments) -> types.CallToolResult:
    job_id = arguments.get("job_id")
    if not (isinstance(job_id, str) and job_id.isalnum()):
        raise CallerError("must be the `id` of a job that a tool returned", field="job_id")
    job = await routes.get("v1", "jobs", job_id, wait=str(arguments.get("wait") or 0))
    return _structured(Job.model_validate(job))


def _structured(answer: BaseModel) -> types.CallToolResult:
    result = text_result(answer.model_dump_json(exclude_none=True))
    result.structured_content = answer.model_dump(mode="json")
    return result


_TOOLS = (
    _posting(
        "retrieve",
        "Recall",
        "Recall what earlier runs learned that bears on a task. Call it before you start, and "
        "again with the error's text when you are stuck. `query` is a sentence or two about what "
        "you are trying to do. Add `user` for what is known of that person, and `tools` for "
        "guides to those tools. Read `text`, which is empty when nothing is relevant, and keep "
        "`retrieval_id` for `report_outcome`. To retrieve several times in one task, make up a "
        "unique `run_id` and give it each time.",
        path="retrieve",
        takes=input_schema(RetrievalRequest, without=(*FOR_PROGRAMS, "messages"))
        | {"required": ["query"]},
        gives=Recall,
        hints=_READS,
    ),
    _posting(
        "add_memories",
        "Remember",
        "Write down something that a later session should know. `when_to_use` describes the "
        "situation in the words that someone in it would search with; `content` is the advice or "
        "the fact, complete without this conversation. Write one memory for each point. A fact "
        "about a person has the kind `personal` and their `user`. A repeat strengthens the stored "
        "memory. Once the returned job has `succeeded`, the memories can be retrieved.",
        path="memories",
        takes=input_schema(MemoryBatch, without=FOR_PROGRAMS),
        gives=Job,
        hints=_ADDS,
        wait=_NOTE_WAIT_SECONDS,
    ),
    _posting(
        "add_trajectories",
        "Learn from runs",
        "Hand over the transcripts of finished runs, for Remq to draw lessons from. Include the "
        "request, the tool calls and their results, errors above all, and a `score` from 0 "
        "(failed) to 1 (succeeded). If you can state the lesson yourself, `add_memories` is "
        "shorter. Returns a job at once; you need not wait for it.",
        path="trajectories",
        takes=input_schema(TrajectoryBatch, without=FOR_PROGRAMS),
        gives=Job,
        hints=_ADDS,
    ),
    _posting(
        "add_conversation",
        "Learn about a user",
        "Hand over a conversation with a person, for Remq to learn their facts and preferences "
        "and to update those that have changed. Always give the same `user` for the same person: "
        "`retrieve` needs it. Sending a conversation again adds only its new messages. Returns a "
        "job at once; you need not wait for it.",
        path="conversations",
        takes=input_schema(Conversation, without=FOR_PROGRAMS),
        gives=Job,
        hints=_ADDS,
    ),
    _posting(
        "add_tool_calls",
        "Record tool calls",
        "Record how calls to other tools went, failures included. They feed `recommend` and the "
        "guides that `retrieve` returns for `tools`. Send many in one call, each with the `task` "
        "that it was for. Returns a job at once; you need not wait for it.",
        path="tool-calls",
        takes=input_schema(ToolCallBatch, without=("time",)),
        gives=Job,
        hints=_ADDS,
    ),
    _posting(
        "recommend",
        "Choose a tool",
        "Rank tools for a task, best first, by how their recorded calls went on similar tasks. "
        "Use it when several tools could do the job: describe the job in `task`, and name the "
        "candidates in `tools`. A wide `interval` means that there is little evidence.",
        path="tools/recommend",
        takes=input_schema(RecommendationRequest),
        gives=Recommendation,
        hints=_READS,
    ),
    _posting(
        "check_call",
        "Check a call",
        "Before you call another tool that changes something, ask whether calls like it went "
        "wrong in earlier runs. Give the tool's name and arguments in `call`. Add `messages` with "
        "the user's request and the calls and results that the arguments came from: without "
        "them, only the arguments are checked. No `warnings` means go ahead. Otherwise change "
        "the call, unless you know that the warning doesn't apply.",
        path="check",
        takes=input_schema(CheckRequest, without=FOR_PROGRAMS),
        gives=Advice,
        hints=_READS,
    ),
    _posting(
        "report_outcome",
        "Report an outcome",
        "When a task for which you called `retrieve` has ended, say how it went, with a `score` "
        "from 0 (failed) to 1 (succeeded). Report failures too, and tasks for which nothing was "
        "recalled: this is how Remq tells which memories help. Give the `retrieval_id`, or else "
        "the `run_id` that you retrieved with. A second score replaces the first. "
        "If a test failed or the user complained, put their words in `feedback`.",
        path="outcomes",
        takes=input_schema(NewOutcome),
        gives=Outcome,
        hints=_ADDS,
    ),
    Tool(
        types.Tool(
            name="get_job",
            title="Check a job",
            description="See how far a job has got, and what it created, updated or skipped. Once "
            "its `status` is `succeeded`, its memories can be retrieved. If it is `failed`, "
            "`error` says why.",
            input_schema={
                "type": "object",
                "properties": {
                    "job_id": {"type": "string", "description": "The `id` that a tool returned."},
                    "wait": {
                        "type": "number",
                        "minimum": 0,
                        "description": "Wait up to so many seconds for it to finish; try 30.",
                    },
                },
                "required": ["job_id"],
            },
            output_schema=Job.model_json_schema(mode="serialization"),
            annotations=_READS,
        ),
        _get_job,
    ),
)

TOOLSET = Toolset(
    "Remq",
    files(__package__).joinpath("prompts/instructions.txt").read_text(encoding="utf-8"),
    {tool.listing.name: tool for tool in _TOOLS},
)
