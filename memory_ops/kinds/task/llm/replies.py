"""What the LLM answers with. The schemas are small and flat, so that small models can follow them.

Limits are in the schema but are not validated here: a lesson that breaks one is rejected alone,
instead of spoiling the whole reply. Docstrings would be sent with every prompt, so there are none.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

LessonType = Literal["success", "failure", "recovery", "comparison"]

MAX_LESSONS = 6
_FEW = 2
MAX_SITUATION_CHARS = 240
MAX_ADVICE_CHARS = 600

# Left free, a small model cites the speaker ("user:") instead of the step.
_Label = Annotated[str, Field(json_schema_extra={"pattern": "^[A-Z][0-9]{1,5}$"})]


class Lesson(BaseModel):
    kind: LessonType
    steps: list[_Label] = Field(json_schema_extra={"minItems": 1, "maxItems": 8})
    tools: list[Annotated[str, Field(json_schema_extra={"maxLength": 64})]] = Field(
        json_schema_extra={"maxItems": 4}
    )
    when: str = Field(json_schema_extra={"maxLength": MAX_SITUATION_CHARS})
    advice: str = Field(json_schema_extra={"maxLength": MAX_ADVICE_CHARS})
    not_when: str = Field(json_schema_extra={"maxLength": MAX_SITUATION_CHARS})


class Lessons(BaseModel):
    lessons: list[Lesson] = Field(json_schema_extra={"maxItems": MAX_LESSONS})


class Outcome(BaseModel):
    attempt: str = Field(json_schema_extra={"maxLength": 1})
    outcome: Literal["success", "failure", "unclear"]


class OutcomesAndLessons(BaseModel):
    outcomes: list[Outcome] = Field(json_schema_extra={"maxItems": 6})
    lessons: list[Lesson] = Field(json_schema_extra={"maxItems": MAX_LESSONS})


# A small model fills every list to its limit, and a small window has no room for six lessons.
class FewLessons(Lessons):
    model_config = ConfigDict(title="Lessons")
    lessons: list[Lesson] = Field(json_schema_extra={"maxItems": _FEW})


class OutcomesAndFewLessons(OutcomesAndLessons):
    model_config = ConfigDict(title="OutcomesAndLessons")
    lessons: list[Lesson] = Field(json_schema_extra={"maxItems": _FEW})


class Verdict(BaseModel):
    lesson: int
    reason: str = Field(json_schema_extra={"maxLength": 160})
    keep: bool
    same_as: str | None = Field("", json_schema_extra={"maxLength": 4})


class Verdicts(BaseModel):
    verdicts: list[Verdict] = Field(json_schema_extra={"maxItems": 2 * MAX_LESSONS})
