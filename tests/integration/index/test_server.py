import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from memory_ops.index.server import ServerIndex
from memory_ops.models.errors import Outage, PermanentError, RetryableError, SettingsError
from memory_ops.settings.index import IndexSettings
from tests.integration.index.points import DIMENSIONS, ids, point, search
from tests.support.qdrant_stand_in import QdrantStandIn


def connect(url, **settings):
    return ServerIndex(IndexSettings(backend="qdrant", url=url, **settings))


@pytest.fixture
def server():
    with QdrantStandIn() as running:
        yield running


@pytest.fixture
def index(server):
    opened = connect(server.url)
    opened.create("a", DIMENSIONS)
    yield opened
    opened.close()


def test_a_server_that_is_down_is_an_outage_until_it_is_back(server, index):
    server.down = True
    with pytest.raises(Outage, match=r"index\.url"):
        search(index, "a")
    server.down = False
    assert index.count("a") == 0


@pytest.mark.parametrize(
    ("status", "family"),
    [(400, PermanentError), (404, Outage), (429, Outage), (500, RetryableError), (503, Outage)],
)
def test_a_rejected_write_is_an_error_of_the_right_family(server, index, status, family):
    server.reject_writes, server.reject_status = 1, status
    with pytest.raises(family) as raised:
        index.upsert("a", [point(1)])
    assert raised.type is family
    index.upsert("a", [point(2)])
    assert ids(search(index, "a").dense) == ["2"]


def test_the_key_is_sent_and_a_wrong_one_is_named_but_not_shown(server, index):
    server.api_key = "right-key"
    assert connect(server.url, api_key="right-key").count("a") == 0
    with pytest.raises(PermanentError, match=r"index\.api_key") as raised:
        connect(server.url, api_key="wrong-key").count("a")
    assert "wrong-key" not in str(raised.value)


def test_a_large_write_is_split_under_the_request_cap(server, index):
    server.max_body_bytes = 2_500_000
    many_words = " ".join(f"w{number}" for number in range(2_000))
    index.upsert("a", [point(number, many_words) for number in range(60)])
    assert index.count("a") == 60


def test_searches_share_a_connection(server, index):
    search(index, "a")
    before = server.connections
    for _ in range(5):
        search(index, "a")
    assert server.connections == before


def test_no_name_or_text_reaches_the_server(server, index):
    index.upsert("a", [point(1, "peanuts", workspace="clinic", kind="personal", user="alice")])
    (stored,), _ = server.engine.scroll("remq_a")
    assert not any(word in str(stored.payload) for word in ("peanut", "clinic", "alice"))


def test_a_collection_whose_creator_died_early_is_completed(server):
    vectors = {"dense": {"size": DIMENSIONS, "distance": "Cosine"}}
    body = {"vectors": vectors, "sparse_vectors": {"sparse": {"modifier": "idf"}}}
    httpx.put(f"{server.url}/collections/remq_a", json=body).raise_for_status()
    index = connect(server.url)
    with pytest.raises(PermanentError, match="Index required"):
        search(index, "a")
    index.create("a", DIMENSIONS)
    assert search(index, "a") == ([], [])


@pytest.mark.parametrize("url", [None, "qdrant:6333", "http://qdrant:port"])
def test_a_missing_or_malformed_url_names_the_setting(url):
    with pytest.raises(SettingsError, match=r"index\.url"):
        connect(url)


def test_the_stand_in_refuses_a_request_that_qdrant_does_not_define(server, index):
    answer = httpx.post(f"{server.url}/collections/remq_a/points/count", json={"precise": True})
    assert answer.status_code == 400


def test_the_stand_in_serves_from_a_process_of_its_own():
    command = [sys.executable, "-m", "tests.support.qdrant_stand_in"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[3]) as child:
        try:
            index = connect(child.stdout.readline().decode().strip())
            index.build("a", DIMENSIONS, [point(1)])
            assert ids(search(index, "a").sparse) == ["1"]
        finally:
            child.kill()


@pytest.mark.parametrize("version", ["1.18.3", "1.9.0", "0.20.1"])
def test_an_old_server_is_refused_until_it_is_upgraded_but_can_still_be_emptied(
    server, index, version
):
    index.upsert("a", [point(1)])
    server.version, later = version, connect(server.url)
    for use in (
        lambda: later.create("b", DIMENSIONS),
        lambda: search(later, "a"),
        lambda: later.count("a"),
    ):
        with pytest.raises(PermanentError, match=f"version {version}, and Remq needs 1.19"):
            use()
    later.delete("a", [point(1).key])
    server.version = "1.100.0-dev"
    assert later.count("a") == 0


def test_a_proxy_may_hide_the_servers_version(server, index):
    server.version = None
    assert connect(server.url).count("a") == 0
