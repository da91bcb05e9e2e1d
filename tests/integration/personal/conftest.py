import pytest

from tests.support import scripted_facts
from tests.support.scripted_llm import ScriptedLLM


@pytest.fixture
def llm_server():
    with ScriptedLLM(scripted_facts.answer) as server:
        yield server


@pytest.fixture
def chat_rig(make_rig, llm_settings):
    """With an LLM, on SQLite. A profile falls due as soon as it has a new fact."""
    return make_rig(llm=llm_settings, flows={"profile": {"schedule": {"quiet_seconds": 0}}})
