import pytest

from tests.support import scripted_everything
from tests.support.scripted_llm import ScriptedLLM


@pytest.fixture
def llm_server():
    with ScriptedLLM(scripted_everything.answer) as server:
        yield server
