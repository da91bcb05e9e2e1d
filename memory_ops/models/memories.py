"""Memories, their history, and the ways to write them directly."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, WithJsonSchema, field_validator, model_validator

from memory_ops.models.base import Answer, Name, Request, Tags, Text, Time
from memory_ops.text.recalled import without_recalled_in

# The registry decides which kinds there are. A request's schema lists them, for models to read.
MemoryKind = Annotated[
    str,
    Field(max_length=32),
    WithJsonSchema({"type": "string", "enum": ["task", "personal", "tool"]}, mode="validation"),
]
MemoryStatus = Literal["active", "pending", "superseded", "retired"]
Cause = Literal[
    "created",
    "strengthened",
    "revised",
    "reworded",
    "withdrawn",
    "superseded",
    "edited",
    "retired",
    "restored",
    "proposed",
    "approved",
    "rejected",
    "expired",
]

HOLDOUT_KINDS: tuple[MemoryKind, ...] = ("task", "tool")
MAX_WHEN_CHARS = 8_000
MAX_CONTENT_CHARS = 64_000
NEVER = "never"


class Citation(Answer):
    """The messages of one source that a memory rests on."""

    id: str = Field(description="The source's id.")
    job_id: str = Field(description="The job that drew on it.")
    message_ids: list[str] = Field(
        description="A message's own `id`, or else its position, counted from 0."
    )


class MemoryOutcomes(Answer):
    """How the runs went that a memory was served to."""

    served: int = Field(default=0, description="How many runs got it.")
    scored: int = Field(default=0, description="How many of those have a score.")
    score_sum: float = 0
    mean: float | None = None
    stopped: int = Field(default=0, description="For a rule: how many calls it has stopped.")
    trial: int | None = Field(
        default=None,
        description="Set while it is withheld from half its runs, to see whether it does harm."
        " Its first such trial is 1.",
    )


class Memory(Answer):
    id: str
    workspace: str
    kind: MemoryKind
    when_to_use: str
    content: str
    status: MemoryStatus
    awaits_review: bool = Field(default=False, description="It is `pending`, or a change waits.")
    version: int
    author: str = Field(description="A model's name, `extractive` or `direct`.")
    rewritten: list[Literal["when_to_use", "content"]] = Field(
        default_factory=list, description="The fields that hold a person's words, not the author's."
    )
    confidence: float
    support: int = Field(description="How many times it has been learned.")
    user: str | None = None
    valid_from: datetime | None = Field(None, description="Since when a personal memory holds.")
    valid_to: datetime | None = Field(None, description="When a newer fact superseded it.")
    tags: list[str] = Field(default_factory=list, description="Its sources', unless edited.")
    learned_at: datetime | None = Field(default=None, description="The time of its latest source.")
    expires_at: datetime | None = Field(default=None, description="It is retired from then on.")
    created_at: datetime
    updated_at: datetime
    metadata: dict[str, JsonValue]
    sources: list[Citation] = Field(description="The first 100 sources.")
    outcomes: MemoryOutcomes = Field(default_factory=MemoryOutcomes)


class MemoryVersion(Answer):
    """A memory as it stood after one change, and what caused the change."""

    version: int
    cause: Cause
    job_id: str | None
    reason: str | None
    time: datetime
    when_to_use: str
    content: str
    status: MemoryStatus
    author: str
    confidence: float
    support: int
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    metadata: dict[str, JsonValue]


class Triggers(Answer):
    """What a memory is found by. These are users' own words, so no retrieval returns them."""

    when_to_use: str = Field(description="With the words that shared text leaves out.")
    content: str = Field(description="Likewise.")
    requests: list[str] = Field(description="What users asked in the first runs that taught it.")


class LineSource(Answer):
    id: str = Field(description="The source's id.")
    succeeded: bool | None
    positions: list[int] = Field(description="Of the messages that show it, counted from 0.")


class MemoryLine(Answer):
    """One line of a playbook, with the runs that stand behind it."""

    section: Literal["step", "branch", "pitfall", "note"]
    text: str = Field(description="With the words that shared text leaves out.")
    shown: str = Field(description="As anyone's agent gets it. Empty if others go without it.")
    runs: int
    sources: list[LineSource] = Field(description="The latest of those runs.")


class Written(Request):
    @field_validator("when_to_use", "content", "metadata", "reason", check_fields=False)
    @classmethod
    def _without_recalled(cls, value: Any) -> Any:
        kept = without_recalled_in(value)
        if value and not kept:
            raise ValueError("holds nothing but recalled memory, which is never stored again")
        return kept


class NewMemory(Written):
    kind: MemoryKind = "task"
    when_to_use: Text = Field(max_length=MAX_WHEN_CHARS)
    content: Text = Field(max_length=MAX_CONTENT_CHARS)
    user: Name | None = Field(None, description="Whose it is: for personal memories only.")
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    tags: Tags = Field(default_factory=list, description="Labels that a retrieval can ask for.")
    expires_at: Time | None = Field(None, description="When it stops holding, if that is known.")

    @model_validator(mode="after")
    def _only_personal_has_a_user(self) -> Self:
        if (self.kind == "personal") != (self.user is not None):
            raise ValueError("a personal memory needs a `user`, and no other kind takes one")
        return self


class MemoryBatch(Request):
    memories: list[NewMemory] = Field(min_length=1)


class MemoryEdit(Written):
    """What to change. A field that is left out stays as it is."""

    when_to_use: Text | None = Field(None, max_length=MAX_WHEN_CHARS)
    content: Text | None = Field(None, max_length=MAX_CONTENT_CHARS)
    metadata: dict[str, JsonValue] | None = None
    status: Literal["active", "pending", "retired"] | None = Field(
        None, description="Under review, `pending` stops serving it until it is approved again."
    )
    tags: Tags | None = Field(None, description="In place of those of its sources.")
    expires_at: Time | Literal["never"] | None = Field(
        None, description="Given as `null`, it means `never`."
    )
    reason: str | None = Field(None, max_length=2_000, description="Kept in the history.")
    version: int | None = Field(None, description="Refuse the edit unless this is still current.")


class Workspace(Answer):
    name: str
    created_at: datetime
    memories: int = Field(description="How many are active.")
    sources: int
    tokens_used: int = Field(0, description="By the LLM, in prompts and replies.")
    tokens_used_today: int = Field(
        0, description="In this UTC day, as `limits.daily_tokens` counts."
    )
    single_user: bool = Field(False, description="Lessons may show its user's and agent's words.")
    review: bool = Field(False, description="Shared text waits for approval before it is served.")
    awaiting_review: int = Field(0, description="How many memories and changes wait for that.")
    holdout: float = Field(0, description="The share of runs that get no memory.")
    holdout_kinds: list[MemoryKind] = Field(
        list(HOLDOUT_KINDS), description="The kinds that those runs go without."
    )
