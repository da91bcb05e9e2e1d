"""What can be checked with no Elasticsearch: the requests' keys, and how answers are read.

The keys are held to the official client's classes, which are generated from Elasticsearch's API
specification. The answers are written here, so they show nothing about what a server does.
"""

import inspect
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from elasticsearch import dsl

from memory_ops.index import layout
from memory_ops.index.base import IndexMissing
from memory_ops.index.make import open_index
from memory_ops.models.errors import Outage, PermanentError, RetryableError, SettingsError
from memory_ops.models.vectors import MemoryKey
from memory_ops.settings.index import IndexSettings
from memory_ops.text.terms import term_index
from tests.integration.index.points import DIMENSIONS, point, search


class Scripted(BaseHTTPRequestHandler):
    def answer(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        lines = [json.loads(line) for line in sent.splitlines()]
        self.server.requests.append((url.path, dict(parse_qsl(url.query)), lines))
        self.server.authorization = self.headers.get("Authorization")
        answers = self.server.answers
        status, body = answers.pop(0) if answers[1:] else answers[0]
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("X-Elastic-Product", "Elasticsearch")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Scripted) as running:
        running.requests, running.answers = [], [(200, {"items": []})]
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


@pytest.fixture
def index(server, tmp_path):
    url = f"http://127.0.0.1:{server.server_port}"
    opened = open_index(IndexSettings(backend="elasticsearch", url=url, api_key="key"), tmp_path)
    yield opened
    opened.close()


def failure(status, kind):
    return {"status": status, "error": {"type": kind, "reason": "because"}}


def assert_defined(kind, options):
    assert set(options) <= set(inspect.signature(kind.__init__).parameters)


def assert_is_a_query(query):
    ((name, options),) = query.items()
    kind = dsl.query.Query.get_dsl_class(name)
    if name not in ("term", "terms"):  # their one key is a field's name
        assert_defined(kind, options)
    for clause in (*options.get("filter", ()), *options.get("should", ())):
        assert_is_a_query(clause)


def test_the_mappings_use_only_what_the_specification_defines(server, index):
    index.create("A", DIMENSIONS)

    [(path, _, [body])] = server.requests
    assert (path, body["aliases"]) == ("/remq_a-points", {"remq_a": {}})
    for options in body["mappings"]["properties"].values():
        assert_defined(dsl.Field.get_dsl_class(options.pop("type")), options)
    assert server.authorization == "ApiKey key"


def test_a_search_is_filtered_and_weighs_each_word_by_its_rarity(server, index):
    rare, common, absent = (str(term_index(word)) for word in ("refund", "flight", "hotel"))
    holders = {rare: {"doc_count": 1}, common: {"doc_count": 9}, absent: {"doc_count": 0}}
    found = {"hits": {"hits": [{"_source": layout.payload(point(1)), "_score": 0.75}]}}
    counts = {"hits": {"total": {"value": 10}}, "aggregations": {"holders": {"buckets": holders}}}
    server.answers = [(200, found), (200, counts), (200, found)]

    hits = search(index, "a", "refund flight hotel")

    assert hits == ([(MemoryKey("w", "1"), 1, 0.5)], [(MemoryKey("w", "1"), 1, 0.75)])
    near, counting, worded = (body for _, _, [body] in server.requests)
    for query in ({"knn": near["knn"]}, counting["query"], worded["query"]):
        assert_is_a_query(query)
        ((_, options),) = query.items()
        assert options["filter"][0] == {"terms": {"tenant": [layout.payload(point(1))["tenant"]]}}
    assert_defined(dsl.aggs.Filters, counting["aggregations"]["holders"]["filters"])
    features = [clause["rank_feature"] for clause in worded["query"]["bool"]["should"]]
    features.sort(key=lambda feature: -feature["boost"])
    assert [feature["field"] for feature in features] == [f"sparse.{rare}", f"sparse.{common}"]


def test_versions_are_asked_for_by_id(server, index):
    held = point(1, version=7)
    hit = {"_id": layout.point_id(held.key), "_source": layout.payload(held)}
    server.answers = [(200, {"hits": {"hits": [hit]}})]

    assert index.versions("a", [held.key, point(2).key]) == {held.key: 7}
    [(_, _, [body])] = server.requests
    assert_is_a_query(body["query"])
    assert body["size"] == 2


def test_a_write_is_searchable_cannot_make_an_index_and_holds_no_names(server, index):
    index.upsert("a", [point(1, "peanuts", workspace="clinic", user="alice", dense=False)])

    (mapped, *_), (path, options, [action, document]) = server.requests
    assert mapped == "/remq_a/_mapping"
    assert (path, options) == ("/remq_a/_bulk", {"refresh": "true", "require_alias": "true"})
    assert (list(action), "dense" in document) == (["index"], False)
    assert not any(word in str(document) for word in ("peanut", "clinic", "alice"))


@pytest.mark.parametrize("within_a_200", [False, True])
@pytest.mark.parametrize(
    ("status", "kind", "family"),
    [
        (404, "index_not_found_exception", IndexMissing),
        (404, "from_a_proxy", Outage),
        (400, "document_parsing_exception", PermanentError),
        (403, "security_exception", PermanentError),
        (429, "cluster_block_exception", Outage),
        (500, "exception", RetryableError),
    ],
)
def test_a_refused_write_is_an_error_of_the_right_family(
    server, index, within_a_200, status, kind, family
):
    refusal = failure(status, kind)
    server.answers = [(200, {"items": [{"index": refusal}]}) if within_a_200 else (status, refusal)]

    with pytest.raises(family) as raised:
        index.upsert("a", [point(1)])

    assert raised.type is family


def test_losing_the_race_to_create_is_no_error_but_any_other_refusal_is(server, index):
    kinds = ("resource_already_exists_exception", "mapper_parsing_exception")
    server.answers = [(400, failure(400, kind)) for kind in kinds]

    index.create("a", DIMENSIONS)
    with pytest.raises(PermanentError, match="mapper_parsing"):
        index.create("a", DIMENSIONS)


def test_a_missing_client_names_the_extra(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "elasticsearch", None)
    with pytest.raises(SettingsError, match=r"remq\[elasticsearch\]"):
        open_index(IndexSettings(backend="elasticsearch"), tmp_path)
