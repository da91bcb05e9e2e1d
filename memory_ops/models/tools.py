"""Tool calls as callers send them, and what Remq works out from them."""

from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue

from memory_ops.models.base import Age, Answer, Name, Request, Text, Time
from memory_ops.models.checks import ToolRule
from memory_ops.models.guides import Guide

Interval = tuple[float, float]
SeriesStep = Literal["hour", "day"]
Trend = Literal["better", "worse", "steady"]


class NewToolCall(Request):
    """One call of a tool, and how it went."""

    tool: Name
    input: JsonValue = Field(None, description="Its arguments: an object, or text.")
    output: JsonValue = Field(None, description="What it returned, or its error.")
    success: bool
    id: Name | None = Field(None, description="With it, a call that is sent again counts once.")
    task: str | None = Field(None, description="What it was called for; `recommend` uses this.")
    user: Name | None = None
    seconds: float | None = Field(None, ge=0, le=1e9)
    tokens: int | None = Field(None, ge=0, le=10**12)
    time: Time | None = Field(None, description="When it was made. The default is now.")
    age_seconds: Age | None = None
    version: Name | None = Field(None, description="The tool's version.")


class ToolCallBatch(Request):
    calls: list[NewToolCall] = Field(min_length=1)


class Spread(Answer):
    """Of the calls that gave a figure. The percentiles are within 4%."""

    count: int
    mean: float
    p50: float
    p95: float


class Performance(Answer):
    """How some calls went."""

    calls: int
    successes: int
    success_rate: float
    interval: Interval = Field(description="The success rate's 95% Wilson interval.")
    seconds: Spread | None
    tokens: Spread | None


class ToolSummary(Performance):
    tool: str
    last_called_at: datetime


class VersionPerformance(Performance):
    version: str
    last_called_at: datetime


class ErrorExample(Answer):
    call_id: str = Field(description="Remq's id for the call, as guides cite it.")
    input: dict[str, JsonValue] | str
    output: str
    time: datetime


class ErrorClass(Answer):
    """Failures that read the same once ids, names and numbers are taken out."""

    error: str
    calls: int
    examples: list[ErrorExample] = Field(description="The latest few.")


class ToolStatistics(ToolSummary):
    recent: Performance = Field(description="The latest 50 calls.")
    trend: Trend = Field(description="Whether `recent` clearly differs from the calls before it.")
    errors: list[ErrorClass] = Field(description="The 10 commonest classes, commonest first.")
    other_errors: int = Field(description="The failures of all other classes.")
    versions: list[VersionPerformance] = Field(description="The 20 last called, latest first.")


class Tool(ToolStatistics):
    last_called_at: datetime | None = Field(  # type: ignore[assignment]
        description="Null for a tool that has rules and no calls."
    )
    guide: Guide | None = Field(description="Null until its first guide has been written.")
    rules: list[ToolRule] = Field(default_factory=list, description="The active ones.")


class SeriesPoint(Performance):
    start: datetime


class ToolSeries(Answer):
    tool: str
    step: SeriesStep
    points: list[SeriesPoint] = Field(description="The UTC hours or days with calls, oldest first.")


class RecommendationRequest(Request):
    task: Text
    tools: list[Name] | None = Field(
        None, min_length=1, description="The tools to choose from. The default is all with calls."
    )
    explore: bool = Field(
        False, description="Order by a random draw, so that little-tried tools get their chance."
    )


class ToolEvidence(Answer):
    calls: int
    successes: int
    similar_calls: float = Field(description="Calls on tasks like this one, counted by likeness.")
    similar_successes: float
    fit: float = Field(description="From 0 to 1: how far the tool is used for tasks like this one.")


class RecommendedTool(Answer):
    tool: str
    expected_success: float
    interval: Interval
    evidence: ToolEvidence


class Recommendation(Answer):
    tools: list[RecommendedTool] = Field(description="Best first.")
