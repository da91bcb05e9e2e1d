import pytest

from tests.support import scripted_facts, scripted_guides
from tests.support.scripted_llm import ScriptedLLM, asks_for

READ_PATH = {
    "SearchQuery": {"query": "refund for a broken kettle"},
    "UsefulNotes": {"useful": [1]},
    "Guidance": {"guidance": "Look the order up first.", "used": [1]},
}


def answer(body):
    for title, reply in READ_PATH.items():
        if asks_for(body, title):
            return reply
    about_calls = asks_for(body, "CallVerdicts") or asks_for(body, "GuideEdits")
    return (scripted_guides if about_calls else scripted_facts).answer(body)


@pytest.fixture
def llm_server():
    with ScriptedLLM(answer) as server:
        yield server


@pytest.fixture
def rig_with(make_rig, llm_settings):
    """A rig with an LLM and these flows."""
    return lambda **flows: make_rig(llm=llm_settings, flows=flows)
