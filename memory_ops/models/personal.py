"""Conversations, and what is known of a user."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from memory_ops.models.base import Age, Answer, Name, Request, Time
from memory_ops.models.messages import Message


class Conversation(Request):
    """A conversation, or its latest turns. Only the messages that are new are learned."""

    user: Name = Field(description="Whose memory it goes into.")
    messages: list[Message] = Field(min_length=1)
    conversation_id: Name | None = Field(None, description="Its identity, among this user's.")
    time: Time | None = Field(None, description="For messages that have no `time` of their own.")
    age_seconds: Age | None = None


class ProfileLine(Answer):
    id: str = Field(description="It stays the same when the line is revised.")
    topic: str
    text: str
    facts: list[str] = Field(description="The ids of the memories that it rests on.")


class Profile(Answer):
    version: int = Field(description="Of the lines that an LLM wrote; 0 if there are none.")
    updated_at: datetime
    lines: list[ProfileLine]
    text: str = Field(description="The lines by topic, for a prompt.")


class ProfileEdit(Answer):
    action: Literal["added", "revised", "removed"]
    line: ProfileLine


class ProfileChange(Answer):
    """What made one version of a profile."""

    version: int
    job_id: str
    time: datetime
    edits: list[ProfileEdit]


class UserSummary(Answer):
    user: str
    workspace: str
    facts: int = Field(description="How many are active, those written directly included.")
    statements: int = Field(description="How many of the user's own messages are active.")
    sources: int = Field(0, description="Runs, submissions of conversations, and notes.")
    tool_calls: int = 0
    retrievals: int = Field(0, description="Records of what a run was served, or of its score.")


class User(UserSummary):
    profile: Profile | None = Field(description="Null while there is nothing to put in it.")
    history: list[ProfileChange] | None = Field(
        None, description="If asked for: the profile's last 100 changes, newest first."
    )
