import pytest

from memory_ops.lifecycle.erasure import clean_up
from tests.support import scripted_everything
from tests.support.scripted_llm import ScriptedLLM


@pytest.fixture
def llm_server():
    with ScriptedLLM(scripted_everything.answer) as server:
        yield server


@pytest.fixture
def full_rig(make_rig, llm_settings, database_url):
    """With an LLM, on both ledgers. A profile falls due as soon as it has a new fact."""
    quick = {"profile": {"schedule": {"enough_facts": 1}}}
    return make_rig(database_url=database_url, llm=llm_settings, flows=quick)


@pytest.fixture
def no_rebuild(monkeypatch):
    """A rebuild starts a process, and one test is enough for it."""
    monkeypatch.setattr(clean_up, "purge_erased", lambda engine: None)
