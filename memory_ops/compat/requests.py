"""What each of ReMe's flows takes. As in ReMe, unknown keys are ignored."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    model_validator,
)

from memory_ops.models.base import Name
from memory_ops.models.dialects.chat import is_message, read_chat
from memory_ops.models.errors import CallerError
from memory_ops.models.messages import Message
from memory_ops.models.workspaces import check_name

DEFAULT_WORKSPACE = "default"
DEFAULT_USER = "user"


def workspace_named(given: object) -> str:
    if given is None or given == "":
        return DEFAULT_WORKSPACE
    if type(given) not in (str, int):
        raise ValueError("must be text")
    try:
        return check_name(str(given))
    except CallerError as error:
        raise ValueError(str(error)) from None


def local_time(text: object) -> datetime | None:
    """ReMe's times have no zone, and any text passes for one."""
    with suppress(ValueError, OverflowError, OSError):
        time = datetime.fromisoformat(str(text))
        time.astimezone(UTC)  # raises if it is out of range
        return time if time.tzinfo else time.astimezone()
    return None


def _messages(given: Any) -> Any:
    return (
        read_chat(list(map(_with_defaults, given))).messages if isinstance(given, list) else given
    )


def _with_defaults(message: Any) -> Any:
    if not isinstance(message, dict):
        return message
    role = {} if is_message(message) else {"role": "user"}
    return {**role, "time": local_time(message.get("time_created")), **message}


def _not_memorized(given: Any) -> Any:
    def is_marked(message: Any) -> bool:
        metadata = message.get("metadata") if isinstance(message, dict) else None
        return isinstance(metadata, dict) and bool(metadata.get("memorized"))

    return [each for each in given if not is_marked(each)] if isinstance(given, list) else given


def _has_text(given: Any) -> bool:
    return given is not None and bool(str(given).strip())


def _names(given: Any) -> Any:
    names = given.split(",", 100_000) if isinstance(given, str) else given
    if isinstance(names, list) and all(isinstance(name, str) for name in names):
        return [name.strip() for name in names if name.strip()]
    return names


Workspace = Annotated[str, BeforeValidator(workspace_named)]
Messages = Annotated[list[Message], BeforeValidator(_messages)]
OptionalName = Annotated[Name | None, BeforeValidator(lambda name: None if name == "" else name)]


class _Lenient(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_the_default(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value is not None}


class FlowRequest(_Lenient):
    workspace_id: Workspace = Field(DEFAULT_WORKSPACE, description="Which memory to use.")


class Write(FlowRequest):
    wait: bool = Field(True, description="False answers at once, with `metadata.job_id`.")


class Search(FlowRequest):
    query: str = Field("", description="What the memories should bear on.")
    messages: Messages = Field(default_factory=list, description="The run so far.")
    top_k: int = Field(3, ge=1, description="The most memories to return.")

    @model_validator(mode="before")
    @classmethod
    def _asks_something(cls, data: Any) -> Any:
        if isinstance(data, dict) and not (_has_text(data.get("query")) or data.get("messages")):
            raise ValidationError.from_exception_data(
                cls.__name__, [{"type": "missing", "loc": ("query",), "input": {}}]
            )
        return data


class PersonalSearch(Search):
    user_name: OptionalName = Field(None, description="Keeps to one user's memories.")


class Attempt(_Lenient):
    task_id: OptionalName = None
    messages: Messages = Field(default_factory=list)
    score: float = Field(0, description="How it went; 1 is a success.")
    metadata: dict[str, JsonValue] = Field(default_factory=dict)


class TaskSummary(Write):
    trajectories: list[Attempt] = Field(description="The runs to learn from.")


class Dialogue(_Lenient):
    messages: Annotated[Messages, BeforeValidator(_not_memorized)] = Field(default_factory=list)


class PersonalSummary(Write):
    trajectories: list[Dialogue] = Field(description="The conversations to learn from.")
    user_name: OptionalName = Field(DEFAULT_USER, description="Who the user is.")


class UsedMemory(_Lenient):
    memory_id: Name


class TaskUse(Write):
    memory_dicts: list[UsedMemory] = Field(description="The memories, as they were retrieved.")
    update_utility: bool = Field(description="Whether they helped.")


class TaskPruning(Write):
    freq_threshold: int = Field(
        ge=0, le=10**9, description="Only memories used at least so often can go."
    )
    utility_threshold: float = Field(description="They go if a smaller share of their uses helped.")


class ToolCallResult(_Lenient):
    create_time: str = ""
    tool_name: OptionalName = None
    input: JsonValue = ""
    output: JsonValue = ""
    token_cost: int = Field(-1, le=10**12, description="Estimated if negative.")
    success: bool = True
    time_cost: float = Field(0, le=1e9, description="In seconds.")


class ToolCalls(Write):
    tool_call_results: list[ToolCallResult] = Field(description="The calls, and how they went.")


class Tools(FlowRequest):
    tool_names: Annotated[
        list[Name], BeforeValidator(_names, json_schema_input_type=str | list[str])
    ] = Field(description="Exact names: a list, or text with commas between them.")


class ToolSummary(Tools, Write):
    pass


Action = Literal["copy", "delete", "delete_ids", "dump", "load", "list"]
_NEEDED = {"copy": "src_workspace_id", "delete_ids": "memory_ids", "dump": "path", "load": "path"}


class StoreAction(Write):
    action: Action
    src_workspace_id: Workspace = Field(DEFAULT_WORKSPACE, description="For `copy`: the source.")
    memory_ids: list[Name] = Field(default_factory=list, description="For `delete_ids`.")
    path: str = Field("", description="For `dump` and `load`: a folder on the server.")

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if (needed := _NEEDED.get(self.action)) and needed not in self.model_fields_set:
            raise ValueError(f"the action {self.action} needs `{needed}`")
        return self
