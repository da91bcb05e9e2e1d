"""What every backend promises.

Set REMQ_TEST_QDRANT_URL or REMQ_TEST_ELASTICSEARCH_URL to hold such a server to it too.
"""

import os
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from memory_ops.index.base import IndexMissing, Scope
from memory_ops.index.make import open_index
from memory_ops.models.errors import PermanentError
from memory_ops.models.vectors import MemoryKey
from memory_ops.settings.index import IndexSettings
from memory_ops.text.terms import query_vector
from tests.integration.index.points import DIMENSIONS, KINDS, ids, point, search, vector
from tests.support.qdrant_stand_in import QdrantStandIn

GIVEN_SERVERS = {
    backend: url
    for backend in ("qdrant", "elasticsearch")
    if (url := os.environ.get(f"REMQ_TEST_{backend.upper()}_URL"))
}


@pytest.fixture(params=["edge", "stand-in", "chroma", *GIVEN_SERVERS])
def settings(request):
    backend, collection = request.param, f"test_{uuid.uuid4().hex}"
    if backend == "edge":
        yield IndexSettings()
    elif backend == "stand-in":
        with QdrantStandIn() as server:
            yield IndexSettings(backend="qdrant", url=server.url, collection=collection)
    else:
        url = GIVEN_SERVERS.get(backend) or request.getfixturevalue("chroma").url
        yield IndexSettings(backend=backend, url=url, collection=collection)


@pytest.fixture
def index(settings, tmp_path):
    opened = open_index(settings, tmp_path / "index")
    opened.create("a", DIMENSIONS)
    yield opened
    opened.close()
    cleaner = open_index(settings, tmp_path / "index")
    cleaner.drop("a")
    cleaner.drop("b")
    cleaner.close()


def test_a_write_is_found_at_once_by_meaning_and_by_words(index):
    index.upsert("a", [point(1, "refund an order"), point(2, "我对花生过敏", version=7), point(3)])

    hits = search(index, "a", "花生", near=1)

    assert hits.dense[0].key == MemoryKey("w", "1")
    assert [hit.score for hit in hits.dense] == pytest.approx(
        sorted((float(vector(1) @ vector(n)) for n in (1, 2, 3)), reverse=True), abs=5e-3
    )
    assert [(hit.key.id, hit.version) for hit in hits.sparse] == [("2", 7)]


def test_the_versions_of_points_can_be_read_back(index):
    index.upsert("a", [point(1), point(2, version=7, dense=False), point(3, workspace="other")])
    keys = [MemoryKey("w", id_) for id_ in "123"]

    assert index.versions("a", keys) == {keys[0]: 1, keys[1]: 7}
    with pytest.raises(IndexMissing):
        index.versions("b", keys)


def test_a_rare_word_counts_for_more_whatever_other_workspaces_hold(index):
    index.upsert("a", [point(0, "baggage"), *(point(n, "flight") for n in range(1, 6))])
    before = search(index, "a", "flight baggage").sparse
    index.upsert("a", [point(n, "baggage", workspace="other") for n in range(50)])
    after = search(index, "a", "flight baggage").sparse

    assert ids(before)[0] == ids(after)[0] == "0"
    assert after[0].score == pytest.approx(before[0].score)


def test_a_search_sees_only_its_workspaces_kinds_and_user(index):
    index.upsert(
        "a",
        [
            point(1),
            point(2, kind="tool"),
            point(3, kind="personal", user="alice"),
            point(4, kind="personal", user="bob"),
            point(5, workspace="团队"),
            point(6, workspace="团队", kind="personal", user="alice"),
        ],
    )
    for scope, expected in [
        (Scope(["w"], KINDS), "12"),
        (Scope(["w"], ["tool"]), "2"),
        (Scope(["w"], KINDS, "alice"), "123"),
        (Scope(["w"], ["personal"], "bob"), "4"),
        (Scope(["w", "团队"], KINDS, "alice"), "12356"),
        (Scope(["unknown"], KINDS, "alice"), ""),
        (Scope([], KINDS), ""),
        (Scope(["w"], []), ""),
    ]:
        hits = search(index, "a", scope=scope)
        assert sorted(ids(hits.dense)) == sorted(ids(hits.sparse)) == list(expected)


def test_one_id_in_two_workspaces_is_two_points(index):
    index.upsert("a", [point(1), point(1, workspace="other")])
    index.delete("a", [MemoryKey("w", "1"), MemoryKey("w", "never stored")])

    hits = search(index, "a", scope=Scope(["w", "other"], KINDS))

    assert [hit.key for hit in hits.dense + hits.sparse] == [MemoryKey("other", "1")] * 2


def test_an_upsert_replaces_the_whole_point(index):
    index.upsert("a", [point(1, "refund")])
    index.upsert("a", [point(1, "baggage", version=2, dense=False)])

    assert search(index, "a", "refund") == ([], [])
    assert [hit.version for hit in search(index, "a", "baggage").sparse] == [2]
    assert index.count("a") == 1


def test_either_half_of_a_point_or_of_a_query_may_be_empty(index):
    scope = Scope(["w"], KINDS)
    assert search(index, "a") == ([], [])
    index.upsert("a", [point(1, "the"), point(2, dense=False)])
    index.upsert("a", [])
    index.delete("a", [])

    assert [ids(hits) for hits in search(index, "a", "the")] == [["1"], []]
    assert ids(index.search("a", None, query_vector("refund"), scope, 5).sparse) == ["2"]
    assert index.search("a", None, query_vector(""), scope, 5) == ([], [])


def test_a_generation_is_built_while_another_is_read(index):
    index.upsert("a", [point(1)])
    read_meanwhile = []

    def stream():
        for number in range(600):
            if number % 200 == 0:
                read_meanwhile.append(ids(search(index, "a").dense))
            yield point(number)

    index.build("b", DIMENSIONS, stream())
    index.upsert("b", [point(600)])

    assert read_meanwhile == [["1"]] * 3
    assert (index.count("a"), index.count("b")) == (1, 601)
    hits = search(index, "b", near=599, limit=4)
    assert (ids(hits.dense)[0], len(hits.dense), len(hits.sparse)) == ("599", 4, 4)


def test_a_build_replaces_a_generation_of_the_same_name(index):
    index.upsert("a", [point(1)])
    index.build("a", DIMENSIONS, [])
    assert index.count("a") == 0
    index.upsert("a", [point(2)])
    assert ids(search(index, "a").dense) == ["2"]


def test_a_build_that_fails_leaves_no_generation(index):
    def stream():
        yield from map(point, range(300))
        raise LookupError

    with pytest.raises(LookupError):
        index.build("b", DIMENSIONS, stream())
    with pytest.raises(IndexMissing):
        index.count("b")


def test_racing_creators_all_succeed_and_wipe_nothing(index):
    def create_and_write(number):
        index.create("b", DIMENSIONS)
        index.upsert("b", [point(number)])
        return str(number) in ids(search(index, "b").dense)

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(create_and_write, range(6)))
    assert index.count("b") == 6


def test_every_use_of_a_dropped_generation_says_that_it_is_missing(index):
    index.drop("a")
    index.drop("a")
    for use in (
        lambda: index.upsert("a", [point(1)]),
        lambda: index.upsert("a", []),
        lambda: index.delete("a", [MemoryKey("w", "1")]),
        lambda: index.count("a"),
        lambda: search(index, "a"),
    ):
        with pytest.raises(IndexMissing, match="remq reindex"):
            use()


def test_dropping_under_running_searches_gives_whole_answers_and_then_a_clear_error(index):
    index.upsert("a", [point(number) for number in range(5)])

    def search_until_missing():
        with pytest.raises(IndexMissing):
            while True:
                assert len(search(index, "a").dense) == 5

    with ThreadPoolExecutor(3) as pool:
        searches = [pool.submit(search_until_missing) for _ in range(3)]
        search(index, "a")
        index.drop("a")
    assert [running.exception() for running in searches] == [None] * 3


def test_vectors_of_another_width_are_refused_for_good(index):
    with pytest.raises(PermanentError, match="remq reindex"):
        index.upsert("a", [replace(point(1), dense=vector(1, DIMENSIONS + 1))])
    assert index.count("a") == 0


def test_points_outlast_the_index_object(index, settings, tmp_path):
    index.upsert("a", [point(1)])
    index.close()
    reopened = open_index(settings, tmp_path / "index")

    assert [ids(hits) for hits in search(reopened, "a")] == [["1"], ["1"]]
    reopened.close()


def test_a_generations_name_cannot_leave_its_place(index):
    with pytest.raises(PermanentError, match="name"):
        index.create("../elsewhere", DIMENSIONS)


def test_tags_and_dates_filter_both_searches(index):
    old, new = datetime(2024, 1, 1, tzinfo=UTC), datetime(2025, 1, 1, tzinfo=UTC)
    held = [(["a", "b"], new), (["a"], old), (["b"], new), ([], new)]
    index.upsert(
        "a", [replace(point(n), tags=tags, learned_at=at) for n, (tags, at) in enumerate(held)]
    )

    def found(**narrower):
        hits = search(index, "a", scope=Scope(["w"], KINDS, **narrower), limit=2)
        assert len(hits.dense) == len(hits.sparse)
        return {*ids(hits.dense), *ids(hits.sparse)}

    assert found(tags=["a"]) == {"0", "1"}
    assert found(tags=["a", "b"]) == found(tags=["a"], since=new) == {"0"}
    index.upsert("a", [replace(point(0), learned_at=old)])
    assert (found(tags=["b"]), found(since=new)) == ({"2"}, {"2", "3"})
