"""Prometheus metrics. No label holds a name that a user chose, so their number is bounded."""

from prometheus_client import Counter, Histogram

_QUICK = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_SLOW = (0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 120, 300, 900)

REQUEST_SECONDS = Histogram(
    "remq_request_seconds", "Time to answer a request.", ["route", "status"], buckets=_QUICK
)
PART_SECONDS = Histogram(
    "remq_part_seconds", "Time of one attempt at a part.", ["kind", "outcome"], buckets=_SLOW
)
JOBS = Counter("remq_jobs", "Jobs that ended in this process.", ["kind", "status"])
LLM_CALLS = Counter("remq_llm_calls", "Calls to the LLM.")
LLM_TOKENS = Counter("remq_llm_tokens", "Tokens that the LLM charged for.", ["part"])
WEBHOOK_EVENTS = Counter("remq_webhook_events", "What came of webhooks' events.", ["outcome"])
