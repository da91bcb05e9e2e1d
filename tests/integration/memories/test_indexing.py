import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from memory_ops.index.base import Scope
from memory_ops.lifecycle.reindex import mend_index
from memory_ops.memories.generations import live_generation
from memory_ops.models.errors import Outage
from memory_ops.text.terms import query_vector
from remq import Conflict
from tests.support.faults import Failing, Interrupted
from tests.support.qdrant_stand_in import QdrantStandIn
from tests.support.rig import eventually
from tests.support.scripted_llm import word_vectors

CERTIFICATE = ("Renewing a TLS certificate", "Reload nginx afterwards.")
CACTUS = ("Watering a cactus", "Once a month is enough.")


def found(rig, query, workspace="w"):
    return [memory.content for memory in rig.client.retrieve(workspace, query).memories]


def indexed_versions(rig, text):
    generation = live_generation(rig.engine).generation
    hits = rig.engine.index.search(generation, None, query_vector(text), Scope(["w"], ["task"]), 9)
    return [hit.version for hit in hits.sparse]


def test_the_sweeper_finishes_an_index_write_that_failed(rig):
    [memory_id] = rig.note(*CACTUS).result.created
    rig.swap(index=Failing(rig.engine.index, "upsert", Outage("down"), times=1))

    rig.client.edit_memory("w", memory_id, content="Use rainwater.")

    assert indexed_versions(rig, "cactus") == [1]
    assert found(rig, "watering a cactus") == ["Use rainwater."]  # reads trust the ledger
    eventually(lambda: mend_index(rig.engine) or indexed_versions(rig, "cactus") == [2])


def test_a_point_left_behind_never_serves_a_retired_memory(rig):
    [memory_id] = rig.note(*CACTUS).result.created
    rig.swap(index=Failing(rig.engine.index, "delete", Outage("down")))

    rig.client.edit_memory("w", memory_id, status="retired")

    assert (indexed_versions(rig, "cactus"), found(rig, "watering a cactus")) == ([1], [])


def test_a_late_writer_does_not_leave_a_stale_point(rig):
    def edit_first():
        rig.client.edit_memory("w", rig.memories()[0].id, content="Use rainwater.")

    rig.swap(index=Interrupted(rig.engine.index, "upsert", edit_first))

    rig.note(*CACTUS)

    assert indexed_versions(rig, "cactus") == [2]


@pytest.mark.parametrize("dimensions", [64, 384], ids=["other size", "same size"])
def test_another_embedder_is_a_clear_error_until_reindexed(make_rig, llm_server, dimensions):
    before = make_rig()
    before.note(*CERTIFICATE)
    before.close()
    llm_server.embed = lambda body: word_vectors(body | {"dimensions": dimensions})
    rig = make_rig(embedding={"model": "other", "base_url": llm_server.base_url})

    with pytest.raises(Conflict, match="remq reindex"):
        found(rig, "TLS certificate")
    refused = rig.note(*CACTUS)
    assert (refused.status, refused.error.code) == ("failed", "index_mismatch")

    assert rig.finish(rig.client.reindex()).status == "succeeded"
    assert rig.finish(rig.client.retry_job(refused.id)).status == "succeeded"
    assert found(rig, "renewing a TLS certificate")[0] == CERTIFICATE[1]
    assert found(rig, "watering a cactus")[0] == CACTUS[1]
    assert len(list((rig.engine.settings.data_dir / "index").glob("*/"))) == 1


def test_an_endpoint_that_changes_its_width_is_a_clear_error(make_rig, llm_server):
    rig = make_rig(embedding={"model": "m", "base_url": llm_server.base_url})
    rig.note(*CERTIFICATE)
    rig.close()
    llm_server.embed = lambda body: word_vectors(body | {"dimensions": 96})
    rig = make_rig(embedding={"model": "m", "base_url": llm_server.base_url})

    with pytest.raises(Conflict, match="remq reindex"):
        found(rig, "TLS certificate")

    rig.finish(rig.client.reindex())
    assert found(rig, "renewing a TLS certificate") == [CERTIFICATE[1]]


def test_a_deleted_index_is_rebuilt_by_the_next_read(make_rig):
    before = make_rig()
    before.note(*CERTIFICATE)
    before.close()
    shutil.rmtree(before.engine.settings.data_dir / "index")
    rig = make_rig()

    with ThreadPoolExecutor() as pool:
        reading = pool.submit(found, rig, "the TLS certificate has expired")
        eventually(lambda: rig.step() or reading.done())

    assert reading.result() == [CERTIFICATE[1]]


def test_a_collection_deleted_under_a_write_is_rebuilt(make_rig):
    with QdrantStandIn() as qdrant:
        rig = make_rig(index={"backend": "qdrant", "url": qdrant.url})
        rig.note(*CERTIFICATE)
        rig.engine.index.drop(live_generation(rig.engine).generation)

        assert rig.note(*CACTUS).status == "succeeded"

        assert found(rig, "the TLS certificate has expired") == [CERTIFICATE[1]]
        assert found(rig, "watering a cactus") == [CACTUS[1]]
