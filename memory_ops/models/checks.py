"""Checking a call before it is made, and the rules that it is checked against."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, field_validator, model_validator

from memory_ops.models.base import Answer, Input, Name, Request, Text
from memory_ops.models.conditions import Condition
from memory_ops.models.dialects.chat import read_chat
from memory_ops.models.messages import Message, ToolCall

RULE = "rule"
"""The `metadata.type` of a tool memory that is a rule."""
LAPSED = "lapsed"
"""In the metadata of a learned rule that warns of calls that work. No rewording keeps it."""

_MOST_CONDITIONS = 8


class PlannedCall(Request):
    tool: Name
    input: dict[str, JsonValue] | str = Field(
        default_factory=dict, description="Its arguments: an object, or text."
    )
    defaults: dict[str, JsonValue] = Field(
        default_factory=dict,
        description="The values of arguments that are left out. Written rules test these too.",
    )

    @field_validator("input", mode="before")
    @classmethod
    def _as_a_message_has_it(cls, value: Any) -> Any:
        return ToolCall(name="tool", arguments=value).arguments


class CheckRequest(Request):
    call: PlannedCall
    messages: list[Message] | None = Field(
        None, description="The run so far. Without it, only rules about the arguments apply."
    )
    run_id: Name | None = Field(None, description="That of the run's retrievals, for the holdout.")
    user: Name | None = None
    preview: bool = Field(False, description="Count as no run: withhold and record nothing.")

    @field_validator("messages", mode="before")
    @classmethod
    def _in_any_dialect(cls, messages: Any) -> Any:
        return read_chat(messages).messages if isinstance(messages, list) else messages

    @model_validator(mode="after")
    def _a_preview_has_no_run(self) -> Self:
        if self.preview and self.run_id:
            raise ValueError("a preview is no part of a run: give `preview` or `run_id`")
        return self


class RuleWarning(Answer):
    rule_id: str = Field(description="The id of the rule's memory.")
    text: str
    outcome: Literal["error", "failed_run"] = Field(
        description="With `failed_run` the call should raise no error, but such runs tend to fail."
    )
    failed: int = Field(description="How many of the stored calls like this one went wrong.")
    of: int


class Check(Answer):
    warnings: list[RuleWarning] = Field(description="None means go ahead.")
    text: str = Field(description="What to give the model in place of the call's result, if any.")
    withheld: bool = Field(description="The run is held out, so it gets no warnings.")


class StoppedCall(Answer):
    """A call that a check warned of."""

    tool: str
    input: dict[str, JsonValue] | str = Field(description="With its secrets redacted.")
    rules: list[str] = Field(description="The `rule_id` of each warning that it got.")
    time: datetime
    user: str | None
    score: float | None = Field(description="Of its run, once that has one.")


class NewRule(Request):
    when: list[Condition] = Field(max_length=_MOST_CONDITIONS, description="All must hold.")
    text: Text = Field(max_length=2_000, description="What is wrong, and what to do instead.")


class RuleMetadata(Input):
    """Of a rule that a person wrote."""

    type: Literal["rule"]
    tool: Name
    when: list[Condition] = Field(max_length=_MOST_CONDITIONS)


class ToolRule(Answer):
    id: str = Field(description="Its memory, which has its history and takes edits.")
    tool: str
    text: str
    when: list[dict[str, JsonValue]] | None = Field(
        description="Its conditions. Null while they hold words that may not be shared."
    )
    outcome: Literal["error", "failed_run"] = Field(
        description="With `failed_run` such calls raise no error, but their runs tend to fail."
    )
    author: str = Field(description="`extractive` if it was learned, `direct` if someone wrote it.")
    failed: int = Field(description="How many of the calls that it applies to went wrong.")
    of: int
    calls: list[str] = Field(description="Ids of some calls that show it.")
    stopped: int = Field(description="How many calls it has stopped.")


def rule_for(kind: str, metadata: Mapping[str, Any]) -> str | None:
    """The tool, if a memory with this kind and metadata is a rule."""
    tool = metadata.get("tool")
    return (
        tool if (kind, metadata.get("type")) == ("tool", RULE) and isinstance(tool, str) else None
    )
