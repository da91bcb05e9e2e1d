"""What callers submit, and the record that Remq keeps of it."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field, JsonValue, field_validator

from memory_ops.models.base import Age, Answer, Feedback, Name, Request, ScoreAge, Tags, Time
from memory_ops.models.dialects.chat import read_chat
from memory_ops.models.jobs import Job, JobError
from memory_ops.models.messages import Message
from memory_ops.models.tool_definitions import ToolDefinitions

SourceKind = Literal["trajectory", "conversation", "note"]


class Trajectory(Request):
    """One run of an agent."""

    messages: list[Message] = Field(
        min_length=1,
        description="OpenAI chat. Responses items and Anthropic, LangChain and ShareGPT messages"
        " are converted to it.",
    )
    score: float | None = Field(None, ge=0, le=1, description="How it went; 1 is a success.")
    feedback: Feedback | None = None
    tools: ToolDefinitions = Field(
        default_factory=list,
        description="The tools that the agent had. OpenAI's, Anthropic's, MCP's, Gemini's and"
        " Bedrock's definitions are converted.",
    )
    task_id: Name | None = Field(None, description="Attempts at one task are compared.")
    run_id: Name | None = Field(
        None, description="A changed run with the same id and `user` replaces the old one."
    )
    generated_run_id: bool = Field(
        False,
        description="The `run_id` was made up for this turn, so the messages may continue a stored"
        " run that has another.",
    )
    user: Name | None = None
    tags: Tags = Field(
        default_factory=list,
        description="Such as its repository or the agent's version. What it teaches gets them.",
    )
    time: Time | None = None
    age_seconds: Age | None = None
    score_age_seconds: ScoreAge | None = None
    metadata: dict[str, JsonValue] = Field(default_factory=dict)

    @field_validator("messages", mode="before")
    @classmethod
    def _in_any_dialect(cls, messages: Any) -> Any:
        return read_chat(messages).messages if isinstance(messages, list) else messages


class TrajectoryBatch(Request):
    trajectories: list[Trajectory] = Field(min_length=1)


class Refusal(Answer):
    place: str = Field(description="The file and the line.")
    problem: str


class Ingested(Answer):
    """What came of files of traces. A bad record costs only itself."""

    sent: int = Field(description="How many runs the jobs were given.")
    refused: list[Refusal] = Field(description="The first 1,000.")
    refused_total: int
    unread: dict[str, int] = Field(
        default_factory=dict,
        description="The parts that were not understood and left out, by kind.",
    )
    jobs: list[Job]
    stopped: JobError | None = Field(
        default=None, description="Why the rest was not read, such as a full queue. Send it again."
    )


class Source(Answer):
    """Something that was submitted, as stored: with its secrets redacted."""

    id: str
    workspace: str
    kind: SourceKind = Field(description="A `note` is a memory that was written directly.")
    job_id: str = Field(description="The job that brought it.")
    task_id: str | None
    run_id: str | None
    user: str | None
    tags: list[str] = Field(default_factory=list)
    score: float | None
    time: datetime | None
    created_at: datetime
    learned_at: datetime | None
    replaced_by: str | None = Field(
        description="The source that holds a newer form of this run, or the job that reverted it."
    )
    content: dict[str, JsonValue] | None = Field(None, description="Left out of lists.")
