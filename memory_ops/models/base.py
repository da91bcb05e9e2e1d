"""What all requests and answers have in common."""

from datetime import UTC, datetime
from itertools import islice
from typing import Annotated, Any, Generic, TypeVar

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    model_validator,
)
from pydantic_core import CoreSchema

Item = TypeVar("Item")


ITEM_LISTS = ("trajectories", "calls", "memories")
"""These are counted before they are validated, so each of their items may report its faults."""

_UNKNOWN_KEYS_NAMED = 20


def _fail_fast(schema: Any) -> None:
    if isinstance(schema, dict):
        if "items_schema" in schema or "values_schema" in schema:
            schema["fail_fast"] = True
        schema = [part for key, part in schema.items() if key not in ITEM_LISTS]
    for part in schema if isinstance(schema, list) else ():
        _fail_fast(part)


class Input(BaseModel):
    """What comes from outside. An error takes a kilobyte, so a list stops at its first bad item."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        schema = handler(source)
        _fail_fast(schema)
        return schema


class Request(Input):
    """An unknown key is refused: a misspelt `score` must not pass for a missing one."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _with_few_unknown_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict) or len(data) <= _UNKNOWN_KEYS_NAMED:
            return data
        known = cls.model_fields
        unknown = islice((key for key in data if key not in known), _UNKNOWN_KEYS_NAMED)
        return {key: data[key] for key in (*known, *unknown) if key in data}


class Answer(BaseModel):
    """Unknown keys are ignored, so that a client can read a newer server's answers."""


def _in_utc(time: datetime) -> datetime:
    try:
        time.astimezone(UTC)
    except OverflowError:
        raise ValueError("the time is out of range") from None
    return time


def _number_as_text(value: object) -> object:
    return str(value) if isinstance(value, int) and not isinstance(value, bool) else value


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


Time = Annotated[AwareDatetime, AfterValidator(_in_utc)]
Text = Annotated[str, AfterValidator(_not_blank)]
Name = Annotated[str, Field(min_length=1, max_length=256), BeforeValidator(_number_as_text)]
"""An id or a name that the caller chose. Many frameworks number theirs."""
Tags = Annotated[
    list[Annotated[Text, Field(max_length=128)]],
    Field(max_length=32),
    AfterValidator(lambda tags: sorted({tag.strip() for tag in tags})),
]
"""Labels such as `repo:shop`. Their order and their repeats mean nothing."""
Feedback = Annotated[
    str,
    Field(
        description="What came of the run, in words: a failing test's output, say, or a customer's"
        " complaint. The LLM reads it, and other users are never shown it. The latest stands."
    ),
]
Age = Annotated[
    float,
    Field(
        ge=0,
        le=1e9,
        description="How long ago it began, if it was held back. What began before its user was"
        " erased is not stored. It is an age, so that the two clocks need not agree.",
    ),
]
ScoreAge = Annotated[
    float,
    Field(
        ge=0,
        le=1e9,
        description="How long ago its score was given; by default `age_seconds`. A score that was"
        " reported since then stands.",
    ),
]


class Page(Answer, Generic[Item]):
    """One page of a list. Pass `next_cursor` as `cursor` to get the next; the last has none."""

    items: list[Item]
    total: int
    next_cursor: str | None = None
