"""What the LLM answers with. The schemas are small and flat, so that small models can follow them.

Limits are in the schema but are not validated here: a lesson that breaks one is rejected alone,
instead of spoiling the whole reply. Docstrings would be sent with every prompt, so there are none.
"""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, create_model

from memory_ops.kinds.task.playbooks.edits import EditAction

LessonType = Literal["success", "failure", "recovery", "comparison", "environment"]

MAX_LESSONS = 4
MAX_EDITS = 4
_FEW = 2
MAX_SITUATION_CHARS = 240
MAX_ADVICE_CHARS = 600
MAX_LINE_CHARS = 400

# Left free, a small model cites the speaker ("user:") instead of the step.
_Label = Annotated[str, Field(json_schema_extra={"pattern": "^[A-Z][0-9]{1,5}$"})]
_Steps = Annotated[list[_Label], Field(json_schema_extra={"minItems": 1, "maxItems": 8})]


class Lesson(BaseModel):
    kind: LessonType
    steps: _Steps
    tools: list[Annotated[str, Field(json_schema_extra={"maxLength": 64})]] = Field(
        json_schema_extra={"maxItems": 4}
    )
    when: str = Field(json_schema_extra={"maxLength": MAX_SITUATION_CHARS})
    advice: str = Field(json_schema_extra={"maxLength": MAX_ADVICE_CHARS})
    not_when: str = Field(json_schema_extra={"maxLength": MAX_SITUATION_CHARS})


class LineEdit(BaseModel):
    steps: _Steps
    action: EditAction
    target: str = Field(json_schema_extra={"maxLength": 6})
    text: str = Field(json_schema_extra={"maxLength": MAX_LINE_CHARS})


class Outcome(BaseModel):
    attempt: str = Field(json_schema_extra={"maxLength": 1})
    outcome: Literal["success", "failure", "unclear"]


@cache
def reply_with(*, outcomes: bool, edits: bool, few: bool) -> type[BaseModel]:
    """A small model fills every list to its limit, and a small window has room for `few`."""

    def at_most(count: int, **more: Any) -> Any:
        return Field(json_schema_extra={"maxItems": count}, **more)

    fields: dict[str, Any] = {}
    if outcomes:
        fields["outcomes"] = list[Outcome], at_most(6)
    if edits:
        fields["edits"] = list[LineEdit], at_most(_FEW if few else MAX_EDITS, default_factory=list)
    fields["lessons"] = list[Lesson], at_most(_FEW if few else MAX_LESSONS)
    return create_model("OutcomesAndLessons" if outcomes else "Lessons", **fields)


class Written(BaseModel):
    """Any of those replies."""

    outcomes: list[Outcome] = []
    edits: list[LineEdit] = []
    lessons: list[Lesson]


class Verdict(BaseModel):
    lesson: int
    reason: str = Field(json_schema_extra={"maxLength": 160})
    keep: bool
    same_as: str | None = Field("", json_schema_extra={"maxLength": 4})


class Verdicts(BaseModel):
    verdicts: list[Verdict] = Field(json_schema_extra={"maxItems": MAX_LESSONS + MAX_EDITS})
