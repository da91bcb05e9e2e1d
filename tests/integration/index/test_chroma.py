"""Against a real `chroma run` server."""

import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from memory_ops.index import chroma as backend
from memory_ops.index.edge import EdgeIndex
from memory_ops.models.errors import Outage, SettingsError
from memory_ops.settings.index import IndexSettings
from tests.integration.index.points import DIMENSIONS, ids, point, search
from tests.integration.index.rebuilding import CACTUS, NOTES, best
from tests.support.processes import Processes
from tests.support.servers import RedisServer


def connect(url, collection="remq"):
    return backend.ChromaIndex(IndexSettings(backend="chroma", url=url, collection=collection))


@pytest.fixture
def index(chroma):
    opened = connect(chroma.url, f"test_{uuid.uuid4().hex}")
    opened.create("a", DIMENSIONS)
    yield opened
    opened.drop("a")
    opened.close()


def test_words_score_as_they_do_on_edge(index, tmp_path):
    texts = ["refund a flight", "flight flight baggage", "退款 refund", "我对花生过敏", "a hotel"]
    edge = EdgeIndex(tmp_path / "index")
    edge.create("a", DIMENSIONS)
    scores = []
    for store in (edge, index):
        store.upsert("a", [point(number, text) for number, text in enumerate(texts)])
        hits = search(store, "a", "refund my flight 花生").sparse
        scores.append({hit.key.id: hit.score for hit in hits})
    edge.close()

    assert len(scores[0]) == 4
    assert scores[1] == pytest.approx(scores[0], rel=1e-4)


def test_a_rare_word_is_found_in_a_scope_too_large_to_read_whole(index, monkeypatch):
    monkeypatch.setattr(backend, "MOST_RECORDS", 20)
    index.upsert("a", [*(point(n, "flight") for n in range(60)), point(60, "花生 flight")])
    long_query = "flight 花生 " + " ".join(f"w{number}" for number in range(100))

    assert ids(search(index, "a", "flight 花生").sparse)[0] == "60"
    assert ids(search(index, "a", long_query).sparse)[0] == "60"


def test_no_name_or_text_reaches_the_server(index, chroma):
    index.upsert("a", [point(1, "peanuts", workspace="clinic", kind="personal", user="alice")])
    records = f"{chroma.url}/{backend._COLLECTIONS}{index._collection('a').path}/get"

    stored = httpx.post(records, json={"include": ["documents", "metadatas"]}).text

    assert "personal" in stored
    assert not any(word in stored for word in ("peanut", "clinic", "alice"))


def test_a_killed_server_is_an_outage_and_comes_back_with_every_write(index, chroma):
    index.upsert("a", [point(1)])
    chroma.stop()
    try:
        with pytest.raises(Outage, match=r"Chroma.*index\.url"):
            search(index, "a")
    finally:
        chroma.start()

    assert [ids(hits) for hits in search(index, "a")] == [["1"], ["1"]]


def test_a_wrong_path_is_not_taken_for_a_missing_index(chroma):
    with pytest.raises(Outage, match=r"index\.url"):
        connect(f"{chroma.url}/elsewhere").count("a")


@pytest.mark.parametrize("url", [None, "chroma:8000", "http://chroma:port"])
def test_a_missing_or_malformed_url_names_the_setting(url):
    with pytest.raises(SettingsError, match=r"index\.url"):
        connect(url)


def test_separate_workers_move_the_index_under_reads_and_writes(
    chroma, postgres, make_rig, tmp_path
):
    database_url, old = postgres.new_database(), f"test_{uuid.uuid4().hex}"
    before = {"backend": "chroma", "url": chroma.url, "collection": old}
    make_rig(database_url=database_url, index=before).note(*CACTUS)
    settings = {
        "TMPDIR": str(tmp_path),
        "REMQ_DATABASE_URL": database_url,
        "REMQ_INDEX__BACKEND": "chroma",
        "REMQ_INDEX__URL": chroma.url,
        "REMQ_INDEX__COLLECTION": f"new_{uuid.uuid4().hex}",
        **{f"REMQ_INDEX__PREVIOUS__{key.upper()}": value for key, value in before.items()},
    }
    with (
        RedisServer() as redis,
        Processes(tmp_path, REMQ_BROKER_URL=redis.url, **settings) as processes,
        ThreadPoolExecutor(1) as pool,
    ):
        workers = [processes.start("worker") for _ in range(2)]
        client = processes.serve().client
        for worker in workers:
            worker.wait_until(lambda worker=worker: "worker_started" in worker.log)
        moved = threading.Event()

        def read_until_moved():
            answers = [best(client, CACTUS)]
            while not moved.wait(0.1):
                answers.append(best(client, CACTUS))
            return answers

        reading = pool.submit(read_until_moved)
        try:
            move = client.reindex()
            for note in NOTES.values():
                client.add_memories("w", [{"when_to_use": note[0], "content": note[1]}], wait=True)
                assert best(client, note) == [note[1]]
            client.wait_for_job(move.id)
        finally:
            moved.set()

        assert all(answer == [CACTUS[1]] for answer in reading.result())
        assert all(best(client, note) == [note[1]] for note in NOTES.values())
    assert old not in httpx.get(f"{chroma.url}/{backend._COLLECTIONS}").text
