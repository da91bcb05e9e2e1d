from datetime import timedelta

import pytest

from memory_ops.ledger import parts, token_use
from memory_ops.llm import rate_limiter
from memory_ops.models.errors import Outage
from memory_ops.models.ids import now
from memory_ops.settings.llm import LLMSettings
from tests.support import runs
from tests.support.servers import RedisServer


def test_past_its_daily_tokens_a_workspace_waits_and_others_go_on(
    make_rig, database_url, llm_settings, llm_server, monkeypatch
):
    rig = make_rig(database_url=database_url, llm=llm_settings, limits={"daily_tokens": 1})
    rig.learn(runs.refund())
    calls = len(llm_server.requests)

    job = rig.client.add_trajectories("w", [runs.distinct(1)])
    while rig.step():
        pass

    job = rig.client.get_job(job.id)
    assert (job.finished, job.attempts <= 1, job.error.code) == (False, True, "token_budget_spent")
    assert len(llm_server.requests) == calls
    assert rig.learn(runs.distinct(2), workspace="other").status == "succeeded"

    for module in (parts, token_use):
        monkeypatch.setattr(module, "now", lambda: now() + timedelta(days=1))
    assert rig.finish(job).result.created


class Impatient:
    """A clock on which any wait is too long."""

    def __init__(self):
        self.seconds = 0

    def monotonic(self):
        self.seconds += 1_000
        return self.seconds


@pytest.mark.parametrize("rate", [{"requests_per_minute": 2}, {"tokens_per_minute": 1_000}])
def test_workers_share_one_rate_and_wait_while_redis_is_down(rate, monkeypatch):
    monkeypatch.setattr(rate_limiter, "time", Impatient())
    settings = LLMSettings(model="m", api_key="k", **rate)
    with RedisServer() as redis:
        first, second = (
            rate_limiter.RateLimiter(settings, rate_limiter.open_counts(redis.url))
            for _ in range(2)
        )
        first.wait(450)
        second.wait(450)
        with pytest.raises(Outage, match=next(iter(rate))):
            first.wait(450)

    with pytest.raises(Outage, match="counted in Redis"):
        second.wait(1)


def test_calls_to_the_llm_are_paced(make_rig, llm_settings, llm_server, monkeypatch):
    monkeypatch.setattr(rate_limiter, "time", Impatient())
    rig = make_rig(llm=llm_settings | {"requests_per_minute": 1})
    job = rig.client.add_trajectories("w", [runs.refund()])

    while rig.step() and not rig.client.get_job(job.id).error:
        pass

    assert (len(llm_server.requests), rig.client.get_job(job.id).error.code) == (1, "llm_paced")
