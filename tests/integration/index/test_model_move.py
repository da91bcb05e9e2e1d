import pytest

from memory_ops.settings.embedding import EmbeddingSettings
from tests.integration.index.rebuilding import CACTUS, at_each_stage, rebuild_under_use
from tests.support.faults import Interrupted
from tests.support.scripted_llm import word_vectors


@pytest.fixture
def moving(make_rig, llm_server):
    """Indexed with the default model, and now set to another of the same width."""
    before = make_rig()
    before.note(*CACTUS)
    before.close()
    llm_server.embed = lambda body: word_vectors(body | {"dimensions": 384})
    return make_rig(
        embedding={"model": "other", "base_url": llm_server.base_url},
        index={"previous": {"embedding": {"model": EmbeddingSettings().model}}},
    )


def cosine(rig, query):
    [memory] = rig.client.retrieve("w", query, explain=True).memories
    return memory.explanation["cosine"]


def test_reads_and_writes_go_on_while_the_model_changes(moving, monkeypatch):
    rebuild_under_use(moving, monkeypatch, moving.client.reindex)


def test_the_old_model_ranks_as_before_until_the_swap(moving, monkeypatch):
    query, during = "how often does a cactus need water?", {}
    before = cosine(moving, query)
    at_each_stage(moving, monkeypatch, lambda stage: during.update({stage: cosine(moving, query)}))

    moving.finish(moving.client.reindex())

    assert during["copied"] == during["caught up"] == before != during["swapped"]


def test_a_read_that_the_swap_overtakes_starts_again_with_the_new_model(moving):
    move = moving.client.reindex()
    moving.swap(index=Interrupted(moving.engine.index, "search", lambda: moving.finish(move)))

    overtaken = cosine(moving, CACTUS[0])

    assert moving.client.get_job(move.id).status == "succeeded"
    assert overtaken == cosine(moving, CACTUS[0])
