import pytest

from tests.integration.transfer.workspace import answer
from tests.support.scripted_llm import ScriptedLLM


@pytest.fixture
def llm_server():
    with ScriptedLLM(answer) as server:
        yield server
