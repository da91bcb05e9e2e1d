import pytest

from benchmarks.impact import embedding_once
from memory_ops.outcomes import backlog
from tests.integration.outcomes.shop import Shop


@pytest.fixture(autouse=True)
def _embed_once():
    with embedding_once():
        yield


@pytest.fixture
def shop(make_rig):
    return Shop(make_rig())


@pytest.fixture
def shop_on_both(rig):
    return Shop(rig)


@pytest.fixture
def slow_records(monkeypatch):
    """Records wait until the test, or a score at the same gateway, has them written."""
    monkeypatch.setattr(backlog.Backlog, "start_writer", lambda *_: None)
