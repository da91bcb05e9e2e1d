"""Asking for memories, and what comes back."""

from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from memory_ops.models.base import Answer, Name, Request, Tags, Text, Time
from memory_ops.models.dialects.chat import read_chat
from memory_ops.models.memories import Memory, MemoryKind
from memory_ops.models.messages import Message
from memory_ops.models.omissions import LeftOut
from memory_ops.models.personal import Profile


class RetrievalRequest(Request):
    query: Text | None = None
    messages: list[Message] | None = Field(
        None, min_length=1, description="The run so far, in place of a query."
    )
    kinds: list[MemoryKind] | None = Field(
        None,
        min_length=1,
        description="Default: task, with personal if `user` is given and tool if `tools` is.",
    )
    user: Name | None = Field(None, description="Personal memories come back only for this user.")
    as_of: Time | None = Field(None, description="Recall the user as known at this time.")
    profile: bool | None = Field(
        None,
        description="True for the user's whole profile, false for none. Default: its standing"
        " things, such as allergies, whenever personal memories of the present are read.",
    )
    tools: list[Name] | None = Field(None, description="The tools whose guides are wanted.")
    tags: Tags | None = Field(None, description="Only memories that have all of these.")
    since: Time | None = Field(
        None, description="Only memories last learned at this time or later."
    )
    top_k: int | None = Field(None, ge=1, description="The most memories of each kind.")
    max_tokens: int | None = Field(None, ge=1, description="The most that `text` may take.")
    also: list[str] = Field(
        default_factory=list, max_length=32, description="Further workspaces to read."
    )
    run_id: Name | None = None
    explain: bool = Field(
        False, description="Say why each memory ranked where it did, and what was left out."
    )
    preview: bool = Field(False, description="Count as no run: withhold and record nothing.")

    @field_validator("messages", mode="before")
    @classmethod
    def _in_any_dialect(cls, messages: Any) -> Any:
        return read_chat(messages).messages if isinstance(messages, list) else messages

    @property
    def wants_profile(self) -> bool:
        if self.profile is not None:
            return self.profile
        return bool(self.user) and not self.as_of and "personal" in (self.kinds or ["personal"])

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if self.query is None and self.messages is None:
            raise ValueError("give `query` or `messages`")
        if self.user is None and (self.profile or self.as_of):
            raise ValueError("`profile` and `as_of` are about a user: give `user` too")
        if self.profile and self.as_of:
            raise ValueError("the profile describes the present: give `profile` or `as_of`")
        if self.preview and self.run_id:
            raise ValueError("a preview is no part of a run: give `preview` or `run_id`")
        return self


class RecalledMemory(Memory):
    relevance: float = Field(description="From 0 to 1.")
    explanation: dict[str, float] | None = None
    matched_words: list[str] | None = Field(
        None, description="With `explain`: the query's words that its text shares."
    )


class FailedStep(Answer):
    """An optional LLM step that failed. The answer is what it would be with the step off."""

    step: str
    code: str
    message: str


class Retrieval(Answer):
    retrieval_id: str
    memories: list[RecalledMemory]
    text: str = Field(description="The block to put in a prompt; empty when nothing is relevant.")
    profile: Profile | None = Field(None, description="If `text` holds one.")
    withheld: bool = False
    failed_steps: list[FailedStep] = Field(default_factory=list)
    left_out: list[LeftOut] | None = Field(default=None, description="With `explain`.")
