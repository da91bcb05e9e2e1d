"""Ranking tools for a task, from their latest calls. No LLM, and a bounded number of rows."""

import random
from collections.abc import Mapping, Sequence
from datetime import timedelta

import numpy as np

from memory_ops.engine import Engine
from memory_ops.jobs.intake import check_items
from memory_ops.kinds.tool.excerpts import kept_task
from memory_ops.kinds.tool.forecast import NO_TASK, Forecast, History, forecasts
from memory_ops.kinds.tool.ledger import tool_stats, tool_tasks
from memory_ops.kinds.tool.ledger.tool_tasks import Outcome, StoredTask
from memory_ops.kinds.tool.likeness import Features, Likeness, packed_terms
from memory_ops.kinds.tool.proportions import wilson
from memory_ops.kinds.tool.vectors import embed_again
from memory_ops.memories.vectors import embed
from memory_ops.models.errors import CallerError
from memory_ops.models.ids import now
from memory_ops.models.tools import (
    Recommendation,
    RecommendationRequest,
    RecommendedTool,
    ToolEvidence,
)
from memory_ops.models.vectors import Vector, packed_size, unpacked
from memory_ops.text.redaction import redact, redact_name

_CALLS_READ = 3_000
_FEWEST_CALLS_OF_A_TOOL = 10
# By then the job that was to embed a task has failed, or is far behind.
_VECTOR_OVERDUE = timedelta(hours=1)


def recommend(engine: Engine, workspace: str, request: RecommendationRequest) -> Recommendation:
    _check_limits(engine, request)
    # The answer uses the caller's names, which are what it can act on.
    asked = {redact_name(tool): tool for tool in request.tools or ()}
    with engine.ledger.read() as db:
        totals = tool_stats.totals(db, workspace, list(asked) or None, engine.settings.limits.items)
        each = max(_CALLS_READ // max(len(totals), 1), _FEWEST_CALLS_OF_A_TOOL)
        outcomes = tool_tasks.latest_outcomes(db, workspace, list(totals), each)
        keys = sorted({outcome.task_key for outcome in outcomes if outcome.task_key})
        tasks = tool_tasks.load(db, workspace, keys, old_by=now() - _VECTOR_OVERDUE)

    tools = list(asked) or sorted(totals)
    likeness = _likeness(engine, workspace, request.task, tasks)
    positions = {task.key: position for position, task in enumerate(tasks)}
    expected = dict(
        zip(tools, forecasts(_history(tools, outcomes, positions), likeness), strict=True)
    )
    if request.explore:
        chance = random.Random()
        tools.sort(key=lambda tool: -expected[tool].draw(chance))
    else:
        tools.sort(key=lambda tool: -expected[tool].expected)
    return Recommendation(
        tools=[
            _answer(asked.get(tool, tool), expected[tool], *totals.get(tool, (0, 0)))
            for tool in tools
        ]
    )


def _check_limits(engine: Engine, request: RecommendationRequest) -> None:
    check_items(engine, request.tools or (), "tools")
    limit = engine.settings.limits.query_chars
    if len(request.task) > limit:
        raise CallerError(
            f"a task holds at most {limit:,} characters (limits.query_chars)",
            code="limit_exceeded",
            field="task",
        )


def _likeness(engine: Engine, workspace: str, task: str, past: Sequence[StoredTask]) -> Likeness:
    text, model = kept_task(redact(task)) or "", engine.embedder.model
    vector = embed(engine.embedder, [text])[0].vector if past else None
    features, lacking = [], []
    for its in past:
        usable = _has_vector_like(its, model, vector)
        stored = unpacked(its.vector) if usable and its.vector else None
        features.append(Features(its.terms, stored))
        if not usable and (its.embedded_with or its.is_old):
            lacking.append(its.key)
    if lacking:
        embed_again(engine, workspace, lacking)
    return Likeness(Features(packed_terms(text), vector), features)


def _has_vector_like(task: StoredTask, model: str, vector: Vector | None) -> bool:
    """One model can be set to give vectors of another width."""
    same_width = (
        vector is None or task.vector is None or len(task.vector) == packed_size(len(vector))
    )
    return task.embedded_with == model and same_width


def _history(
    tools: Sequence[str], outcomes: Sequence[Outcome], positions: Mapping[str, int]
) -> History:
    numbers = {tool: number for number, tool in enumerate(tools)}
    calls = sorted(outcomes, key=lambda call: numbers[call.tool])
    return History(
        len(tools),
        np.array([numbers[call.tool] for call in calls], np.intp),
        np.array([call.success for call in calls], np.float64),
        np.array([positions.get(call.task_key or "", NO_TASK) for call in calls], np.intp),
    )


def _answer(tool: str, forecast: Forecast, calls: int, successes: int) -> RecommendedTool:
    low, high = wilson(forecast.expected, forecast.certainty)
    return RecommendedTool(
        tool=tool,
        expected_success=round(forecast.expected, 4),
        interval=(round(low, 4), round(high, 4)),
        evidence=ToolEvidence(
            calls=calls,
            successes=successes,
            similar_calls=round(forecast.similar_calls, 1),
            similar_successes=round(forecast.similar_successes, 1),
            fit=round(forecast.fit, 3),
        ),
    )
