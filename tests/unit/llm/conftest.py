from contextlib import ExitStack, closing

import pytest

from memory_ops.llm import endpoint
from memory_ops.llm.client import OpenAILLM
from memory_ops.models.jobs import Usage
from memory_ops.settings.llm import LLMSettings
from tests.support.scripted_llm import ScriptedLLM
from tests.unit.llm.asking import GOOD


@pytest.fixture
def server():
    with ScriptedLLM(GOOD) as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    """The pauses between retries, recorded instead of slept."""
    waits = []
    monkeypatch.setattr(endpoint, "sleep", waits.append)
    return waits


@pytest.fixture
def make_llm(server, waits):
    with ExitStack() as stack:

        def make(**settings):
            settings = {"model": "scripted", "base_url": server.base_url, **settings}
            return stack.enter_context(closing(OpenAILLM(LLMSettings(**settings))))

        yield make


@pytest.fixture
def llm(make_llm):
    return make_llm()


@pytest.fixture
def usage():
    return Usage()
