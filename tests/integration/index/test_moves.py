import uuid

import pytest

from memory_ops.index.base import IndexMissing
from memory_ops.lifecycle.reindex import mend_index
from memory_ops.memories.generations import live_generation
from memory_ops.models.errors import SettingsError
from remq import Conflict
from remq._config import load_settings
from tests.integration.index.rebuilding import BREAD, CACTUS, at_each_stage, best, rebuild_under_use
from tests.support.qdrant_stand_in import QdrantStandIn

FROM_EDGE = {"previous": {"backend": "edge"}}


@pytest.fixture
def in_chroma(chroma):
    return {"backend": "chroma", "url": chroma.url, "collection": f"test_{uuid.uuid4().hex}"}


def shards(rig):
    return list((rig.engine.settings.data_dir / "index").glob("*/"))


def with_a_memory(rig):
    rig.note(*CACTUS)
    generation = live_generation(rig.engine).generation
    rig.close()
    return generation


def test_reads_and_writes_go_on_while_the_index_moves_to_a_server(
    make_rig, database_url, in_chroma, monkeypatch
):
    with_a_memory(make_rig(database_url=database_url))
    rig = make_rig(database_url=database_url, index=in_chroma | FROM_EDGE)

    rebuild_under_use(rig, monkeypatch, rig.client.reindex)

    assert shards(rig) == []
    assert best(make_rig(database_url=database_url, index=in_chroma).client, CACTUS) == [CACTUS[1]]


def test_the_index_moves_back_from_a_server_and_leaves_nothing_there(make_rig, in_chroma):
    old = with_a_memory(make_rig(index=in_chroma))
    rig = make_rig(index={"previous": in_chroma})

    assert rig.finish(rig.client.reindex()).status == "succeeded"

    assert (best(rig.client, CACTUS), len(shards(rig))) == ([CACTUS[1]], 1)
    with pytest.raises(IndexMissing):
        rig.engine.index.count(old)


def test_another_store_with_no_previous_one_is_a_clear_error_until_reindexed(make_rig, in_chroma):
    with_a_memory(make_rig())
    rig = make_rig(index=in_chroma)

    with pytest.raises(Conflict, match=r"is in edge.*remq reindex.*index\.previous"):
        best(rig.client, CACTUS)

    rig.finish(rig.client.reindex())
    assert best(rig.client, CACTUS) == [CACTUS[1]]


def test_a_new_store_that_is_down_fails_the_move_and_holds_up_nothing_else(make_rig):
    with_a_memory(make_rig())
    with QdrantStandIn() as qdrant:
        qdrant.down = True
        index = {"backend": "qdrant", "url": qdrant.url} | FROM_EDGE
        rig = make_rig(index=index, jobs={"max_attempts": 2})

        move = rig.finish(rig.client.reindex())

        assert (move.status, move.error.code) == ("failed", "index_unavailable")
        assert rig.note(*BREAD).status == "succeeded"
        assert best(rig.client, BREAD) == [BREAD[1]]
        with pytest.raises(Conflict, match="remq reindex"):
            rig.client.compact()


def test_a_write_that_the_new_store_refused_reaches_it_later(make_rig, monkeypatch):
    with_a_memory(make_rig())
    with QdrantStandIn() as qdrant:
        index = {"backend": "qdrant", "url": qdrant.url} | FROM_EDGE
        rig = make_rig(index=index, jobs={"sweep_seconds": 1e-6})
        written = []

        def write_while_it_is_down(stage):
            qdrant.down = stage == "caught up"
            if qdrant.down:
                written.append(rig.note(*BREAD).status)

        at_each_stage(rig, monkeypatch, write_while_it_is_down)
        rig.finish(rig.client.reindex())
        mend_index(rig.engine)

        assert (written, best(rig.client, BREAD)) == (["succeeded"], [BREAD[1]])


def test_a_cancelled_move_leaves_the_old_index_live_and_no_new_one(make_rig, monkeypatch):
    old = with_a_memory(make_rig())
    with QdrantStandIn() as qdrant:
        rig = make_rig(index={"backend": "qdrant", "url": qdrant.url} | FROM_EDGE)
        move = rig.client.reindex()
        assert rig.client.reindex().id == move.id
        at_each_stage(
            rig, monkeypatch, lambda at: at == "caught up" and rig.client.cancel_job(move.id)
        )

        assert rig.finish(move).status == "cancelled"
        mend_index(rig.engine)

        assert live_generation(rig.engine).generation == old
        assert qdrant.engine.get_collections().collections == []


def test_a_worker_with_the_old_settings_does_not_pass_off_a_rebuild_as_the_move(
    make_rig, in_chroma
):
    move = make_rig(index=in_chroma | FROM_EDGE).client.reindex()

    ended = make_rig().finish(move)

    assert (ended.status, ended.error.code) == ("failed", "settings_differ")


@pytest.mark.parametrize(
    ("previous", "lacking"),
    [
        ({"collection": "old"}, "backend"),
        ({"backend": "qdrant"}, "url"),
        ({"embedding": {"dimensions": 64}}, "model"),
    ],
)
def test_half_a_previous_index_is_refused_at_start(previous, lacking):
    with pytest.raises(SettingsError, match=f"index.previous.*needs `{lacking}`"):
        load_settings(index={"previous": previous})
