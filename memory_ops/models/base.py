"""What all requests and answers have in common."""

from datetime import UTC, datetime
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field

Item = TypeVar("Item")


class Request(BaseModel):
    """An unknown key is refused: a misspelt `score` must not pass for a missing one."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)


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
Age = Annotated[
    float,
    Field(
        ge=0,
        le=1e9,
        description="How long ago it began, if it was held back. What began before its user was"
        " erased is not stored. It is an age, so that the two clocks need not agree.",
    ),
]


class Page(Answer, Generic[Item]):
    """One page of a list. Pass `next_cursor` as `cursor` to get the next; the last has none."""

    items: list[Item]
    total: int
    next_cursor: str | None = None
