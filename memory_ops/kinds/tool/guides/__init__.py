"""Each tool's guide: findings by code, the LLM's verdicts and advice, and when to update it."""

from memory_ops.kinds.tool.ledger.guide_schedule import calls_changed

__all__ = ["calls_changed"]
