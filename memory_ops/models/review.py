"""What waits for a reviewer, and their decisions."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from memory_ops.models.base import Answer, Name, Request, Text
from memory_ops.models.memories import MAX_CONTENT_CHARS, MAX_WHEN_CHARS, Memory, Written


@dataclass(frozen=True)
class Proposed:
    when_to_use: str
    content: str
    shared_when_to_use: str
    shared_content: str
    metadata: dict[str, Any]
    marks: tuple[str, ...]
    """Of the lines that wait."""
    added: tuple[str, ...]
    """The keys of those of them that take no served line's place."""
    is_new: bool
    """Nothing of the memory is served meanwhile."""
    version: int
    """The first of the memory's versions that had all these lines. 0 until that is saved."""
    since: datetime


@dataclass(frozen=True)
class ReviewState:
    """Decisions are kept as digests of lines, so they hold no words."""

    approved: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    """Of the items in the memory's content."""
    is_behind: bool = False
    """The memory doesn't read as its contributions now have it."""
    proposed: Proposed | None = None
    held: tuple[str, ...] = ()
    """Of the served lines that its contributions now word otherwise."""
    basis: tuple[str, ...] = ()
    """The ids of the sources that stood behind those lines when they were last taught."""
    is_set_aside: bool = False
    """It was retired by hand or has expired, and its words are those that were served."""


class Wording(Answer):
    when_to_use: str
    content: str


class ChangedLine(Answer):
    field: Literal["when_to_use", "content"]
    change: Literal["same", "added", "removed"] = Field(description="Counts alone are no change.")
    text: str


class Proposal(Answer):
    """A memory, or a change to one, that waits for a decision."""

    id: str = Field(description="The memory's.")
    version: int = Field(description="Send it with the decision.")
    type: str = Field(description="Such as `playbook`, `recovery`, `rule`, `guide` or `lesson`.")
    since: datetime
    proposed: Wording = Field(description="Whole, with the words that only their own user gets.")
    shared: Wording | None = Field(
        description="What anyone gets of that. Null if nothing is served to others yet."
    )
    approved: Wording | None = Field(description="What is served meanwhile, whole. Null if new.")
    changes: list[ChangedLine] = Field(description="From `approved` to `proposed`, line by line.")
    metadata: dict[str, JsonValue] = Field(description="As proposed. A written rule has `when`.")
    memory: Memory = Field(description="As it stands, with its support and its sources.")


class Decision(Written):
    id: Name = Field(description="The memory's.")
    version: int = Field(ge=1, description="That of the proposal as it was read.")
    decision: Literal["approve", "reject"]
    when_to_use: Text | None = Field(
        None, max_length=MAX_WHEN_CHARS, description="Approve it with these words instead."
    )
    content: Text | None = Field(None, max_length=MAX_CONTENT_CHARS, description="Likewise.")
    reason: str | None = Field(None, max_length=2_000, description="Kept in the audit log.")

    @model_validator(mode="after")
    def _edits_only_what_it_approves(self) -> Self:
        if self.decision == "reject" and (self.when_to_use or self.content):
            raise ValueError("a rejection takes no `when_to_use` or `content`")
        return self


class Decisions(Request):
    decisions: list[Decision] = Field(min_length=1, max_length=1_000)


class Undecided(Answer):
    id: str
    code: Literal["version_changed", "not_awaiting_review", "not_found"]
    detail: str


class Decided(Answer):
    approved: list[str]
    rejected: list[str]
    undecided: list[Undecided] = Field(description="These are as they were.")
    awaiting_review: int = Field(description="How many still wait in the workspace.")
