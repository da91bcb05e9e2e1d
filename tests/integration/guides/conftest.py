import pytest

from tests.support import scripted_guides
from tests.support.scripted_llm import ScriptedLLM


@pytest.fixture
def llm_server():
    with ScriptedLLM(scripted_guides.answer) as server:
        yield server
