"""What a workspace spends on the LLM, and its daily budget."""

from datetime import timedelta

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger import metrics, token_use
from memory_ops.models.errors import RateLimited
from memory_ops.models.ids import now
from memory_ops.models.jobs import Usage


def check_budget(engine: Engine, workspace: str) -> None:
    """Work that has begun may finish, so a budget can be passed by the parts in flight."""
    budget = engine.settings.limits.daily_tokens
    if budget is None:
        return
    with engine.ledger.read() as db:
        if token_use.today(db, workspace) < budget:
            return
    midnight = (now() + timedelta(days=1)).replace(hour=0, minute=0, second=0, microsecond=0)
    raise RateLimited(
        f"the workspace has used its {budget:,} LLM tokens for today (limits.daily_tokens); "
        "it goes on after midnight UTC",
        code="token_budget_spent",
        retry_after=(midnight - now()).total_seconds(),
    )


def charge(db: Connection, workspace: str, usage: Usage) -> None:
    if usage.llm_calls:
        token_use.add(db, workspace, usage.prompt_tokens + usage.completion_tokens)
        metrics.LLM_CALLS.inc(usage.llm_calls)
        metrics.LLM_TOKENS.labels("prompt").inc(usage.prompt_tokens)
        metrics.LLM_TOKENS.labels("completion").inc(usage.completion_tokens)
