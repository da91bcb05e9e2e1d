"""A retrieval searches for its words while its query is embedded."""

import threading
import time
from dataclasses import replace

import pytest

from memory_ops.models.errors import Outage
from memory_ops.models.retrieval import RetrievalRequest
from memory_ops.recall.retrieve import retrieve
from tests.integration.retrieval.library import LESSONS, PUSH
from tests.support.faults import Failing, Interrupted


def found(engine, query="git push was rejected"):
    request = RetrievalRequest(query=query, explain=True, preview=True)
    return retrieve(engine, "w", request).model_dump()["memories"]


def test_the_index_is_asked_before_the_embedder_has_answered(library):
    engine, asked, was_asked = library.engine, threading.Event(), []
    index = Interrupted(engine.index, "search", asked.set)
    embedder = Interrupted(engine.embedder, "embed", lambda: was_asked.append(asked.wait(30)))

    assert found(replace(engine, index=index, embedder=embedder))[0]["content"] == PUSH[1]
    assert was_asked == [True]


def test_what_is_erased_while_a_slow_embedder_works_is_not_returned(rig):
    [erased] = rig.note(*PUSH).result.created

    def erase():
        time.sleep(0.2)
        rig.finish(rig.client.erase_memory("w", erased))

    assert found(rig.engine)
    assert not found(replace(rig.engine, embedder=Interrupted(rig.engine.embedder, "embed", erase)))


@pytest.mark.parametrize("query", [text for lesson in LESSONS for text in lesson])
def test_the_answer_is_the_same_when_the_helper_is_busy(library, query):
    helped = found(library.engine, query)
    with library.engine.helper.doing(lambda: None):
        assert found(library.engine, query) == helped != []


@pytest.mark.parametrize(("part", "method"), [("index", "search"), ("embedder", "embed")])
def test_either_failure_is_told_and_frees_the_helper(library, part, method):
    failing = Failing(getattr(library.engine, part), method, Outage("it is down"), times=1)
    with pytest.raises(Outage, match="it is down"):
        found(replace(library.engine, **{part: failing}))

    with library.engine.helper.doing(lambda: "done") as done:
        assert done.result() == "done"
