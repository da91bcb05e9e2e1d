"""Version 1 of Remq's export. Every later release must read it: add fields only with defaults."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, TypeAdapter, ValidationInfo, field_validator, model_validator

from memory_ops.kinds.personal.transfer import Claim, Place, Placed
from memory_ops.memories.fields import (
    Count,
    Data,
    Hex,
    Label,
    MemoryId,
    OriginId,
    Redacted,
    RepeatKey,
    Share,
    SourceId,
    Withdrawal,
    Words,
)
from memory_ops.memories.record_type import Record
from memory_ops.models.base import Input, Name, Request, Time
from memory_ops.models.histories import History
from memory_ops.models.memories import NEVER, Cause, MemoryKind, MemoryStatus
from memory_ops.models.messages import Message
from memory_ops.models.quotes import Private, Quote
from memory_ops.models.review import ReviewState
from memory_ops.models.sources import SourceKind
from memory_ops.text.recalled import without_recalled_in
from memory_ops.text.redaction import redact_json, redact_name
from memory_ops.traces.transcripts import redacted_messages

VERSION = 1

_TIME: TypeAdapter[datetime] = TypeAdapter(Time)


class Header(BaseModel, hide_input_in_errors=True):
    format: Literal["remq"]
    version: int = Field(ge=1)
    workspace: str


class _Content(Input):
    messages: list[Message]


class _Conversation(Input):
    messages: list[Placed]
    follows: Place | None


class SourceRecord(Record):
    id: SourceId
    kind: SourceKind
    identity: Hex
    digest: Hex
    task_id: Label | None = None
    run_id: Label | None = None
    user: Label | None = None
    score: Share | None = None
    sent_score: Share | None = None
    reported: Share | None = None
    reported_at: Time | None = None
    judged_score: Share | None = None
    opening: Hex | None = None
    history: Hex | Literal[""] | None = None
    length: Count | None = None
    grew_into: SourceId | None = None
    due_at: Time | None = None
    time: Time | None = None
    replaced_by: SourceId | None = None
    created_at: Time
    learned_at: Time | None = None
    tags: list[Label] = Field(default_factory=list)
    content: dict[str, Any]

    @model_validator(mode="after")
    def _as_a_form(self) -> Self:
        if self.kind != "trajectory":
            self.grew_into = self.due_at = None
            return self
        if not isinstance(self.content.get("messages"), list):
            raise ValueError("a trajectory's `content` has `messages`")
        if "sent_score" not in self.model_fields_set:
            self.sent_score = self.score
        if self.history is None or self.length is None:
            history = History(self.content["messages"])
            self.history, self.length = history.prefixes[-1], history.length
            self.opening = None if self.run_id else history.opening(self.user, self.task_id)
        return self

    @field_validator("content")
    @classmethod
    def _arriving(cls, content: dict[str, Any], info: ValidationInfo) -> Any:
        if not info.context:
            return content
        content = without_recalled_in(content)
        if "messages" not in content:
            return redact_json(content)
        kept = redact_json({**content, "messages": None})
        kept["messages"] = redacted_messages(_Content.model_validate(content).messages)
        if info.data.get("kind") == "conversation":
            conversation = _Conversation.model_validate(content, context=info.context)
            kept["follows"] = conversation.follows and conversation.follows.model_dump()
            if isinstance(conversation_id := content.get("conversation_id"), str):
                kept["conversation_id"] = redact_name(conversation_id)
            for message, placed in zip(kept["messages"], conversation.messages, strict=True):
                message.update(position=placed.position, time=placed.time.isoformat())
        return kept


class SealRecord(Record):
    source_id: SourceId
    expired: bool


class Evidence(Request):
    source_id: SourceId
    message_ids: list[Label] = Field(default_factory=list)


class Edits(Request):
    when_to_use: Words | None = None
    content: Words | None = None
    metadata: Data | None = None
    status: Literal["active", "retired"] | None = None
    tags: list[Label] | None = None
    expires_at: str | None = None

    @field_validator("expires_at")
    @classmethod
    def _is_a_time(cls, text: str | None) -> str | None:
        return text if text in (None, NEVER) else _TIME.validate_python(text).isoformat()


class State(Request):
    when_to_use: Words
    content: Words
    status: MemoryStatus
    author: Label
    confidence: Share
    support: Count
    valid_from: Time | None = None
    valid_to: Time | None = None
    metadata: Data


class MemoryRecord(Record, State):
    id: MemoryId
    kind: MemoryKind
    user: Label | None = None
    version: Count = Field(ge=1)
    sources: list[Evidence]
    cues: list[Words]
    private: Redacted[Private] | None = None
    review: ReviewState | None = None
    """Its words are derived again as it arrives."""
    edits: Edits
    tags: list[Label] = Field(default_factory=list)
    learned_at: Time | None = None
    expires_at: Time | None = None
    created_at: Time
    updated_at: Time


class VersionRecord(Record):
    memory_id: MemoryId
    version: Count
    cause: Cause
    job_id: Label | None = None
    reason: Words | None = None
    time: Time
    state: State
    edits: Edits


class Taught(Request):
    kind: MemoryKind
    when_to_use: Words
    content: Words
    author: Label
    confidence: Share
    evidence: list[Evidence]
    user: Label | None = None
    metadata: Data = Field(default_factory=dict)
    cue: Words = ""
    repeat_key: Words | None = None
    repeat_scope: Literal["anywhere", "similar_situation"] = "anywhere"
    same_as: MemoryId | None = None
    time: Time | None = None
    expires_at: Time | None = None
    context: list[SourceId] = Field(default_factory=list)
    seen: list[SourceId] = Field(default_factory=list)
    quotes: list[Redacted[Quote]] | None = None
    observed: Data = Field(default_factory=dict)


class Link(Request):
    source_id: SourceId
    learned_from: bool


class ContributionRecord(Record):
    memory_id: MemoryId
    origin_id: OriginId
    repeat_key: RepeatKey
    withdrawn_by: Withdrawal | None = None
    created_at: Time
    draft: Taught
    sources: list[Link]
    claim: Claim | None = None


class Trial(Request):
    wording: Label
    served_runs: Count
    served_sum: float
    withheld_runs: Count
    withheld_sum: float


class OutcomesRecord(Record):
    memory_id: MemoryId
    served: Count
    scored: Count
    score_sum: float
    trials: Count = 0
    spared_until: Count = 0
    trial: Trial | None = None
    stopped: Count = 0


class Lesson(Record):
    """A memory that comes with no history, as ReMe's do. It is never exported."""

    id: Name
    kind: MemoryKind
    user: str | None
    when_to_use: str
    content: str
    author: str
    confidence: float
    metadata: dict[str, Any]
    created_at: Time
    updated_at: Time
    guide_of: str | None = None
