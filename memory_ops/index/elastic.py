"""The index on Elasticsearch: one of its indices a generation.

Terms are Remq's own hashes, so no analyser is involved, and Chinese needs no plug-in.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from elasticsearch import ApiError, BadRequestError, Elasticsearch, TransportError

from memory_ops.index import layout, remote
from memory_ops.index.base import Hit, Hits, IndexMissing, Point, Scope
from memory_ops.models.errors import RemqError, RetryableError
from memory_ops.models.vectors import MemoryKey, Vector
from memory_ops.settings.index import IndexSettings
from memory_ops.text.terms import Sparse

_STORE = "Elasticsearch"
_TERMS = "terms"
_PAYLOAD = [layout.TENANT, "memory", "version"]
# Each term is a clause, and the smallest node takes 1,024 of those.
_MOST_TERMS = 1_000
_LEAST_CANDIDATES, _MOST_CANDIDATES = 100, 10_000

_FILTER_FIELDS = {
    **{name: {"type": "keyword"} for name in (layout.TENANT, layout.KIND, layout.TAGS)},
    layout.LEARNED: {"type": "long"},
}

_Query = dict[str, Any]


class ElasticIndex(remote.RemoteIndex):
    """Writes go through an alias, because one to a dropped index's name would make it again."""

    def __init__(self, settings: IndexSettings) -> None:
        super().__init__()
        self._prefix = settings.collection
        url = remote.server_url(settings, 9200)
        port = url.port or (443 if url.scheme == "https" else 80)
        tls: dict[str, Any] = (
            {"ssl_context": remote.tls_context(settings)} if url.scheme == "https" else {}
        )
        self._reader = Elasticsearch(
            [
                {
                    "scheme": url.scheme,
                    "host": url.host,
                    "port": port,
                    "path_prefix": url.path.rstrip("/"),
                }
            ],
            api_key=settings.api_key.get_secret_value() if settings.api_key else None,
            basic_auth=(url.username, url.password) if url.username else None,
            request_timeout=remote.READ_SECONDS,
            max_retries=1,
            **tls,
        )
        self._writer = self._reader.options(request_timeout=remote.WRITE_SECONDS)

    def create(self, generation: str, dimensions: int) -> None:
        alias = self._alias(generation)
        with _sorted_errors(alias):
            try:
                self._writer.indices.create(
                    index=_behind(alias), aliases={alias: {}}, mappings=_mappings(dimensions)
                )
            except BadRequestError as error:
                if error.error != "resource_already_exists_exception":
                    raise

    def _add_filter_fields(self, generation: str) -> None:
        with _sorted_errors(alias := self._alias(generation)):
            self._writer.indices.put_mapping(index=alias, properties=_FILTER_FIELDS)

    def _upsert(self, generation: str, points: Sequence[Point]) -> None:
        operations: list[Mapping[str, Any]] = []
        for point in points:
            operations += [{"index": {"_id": layout.point_id(point.key)}}, _document(point)]
        self._bulk(generation, operations)

    def _delete(self, generation: str, ids: list[str]) -> None:
        self._bulk(generation, [{"delete": {"_id": id_}} for id_ in ids])

    def search(
        self, generation: str, dense: Vector | None, sparse: Sparse, scope: Scope, limit: int
    ) -> Hits:
        if dense is None and not sparse.indices:
            self.count(generation)
        alias, tenants = self._alias(generation), layout.tenants(scope)
        visible: list[_Query] = [
            {"terms": {layout.TENANT: list(tenants)}},
            {"terms": {layout.KIND: list(scope.kinds)}},
            *({"term": {layout.TAGS: tag}} for tag in layout.tag_ids(scope.tags)),
        ]
        if scope.since:
            visible.append({"range": {layout.LEARNED: {"gte": layout.seconds(scope.since)}}})

        def best(**asked: Any) -> list[Hit]:
            found = self._search(alias, size=limit, source=_PAYLOAD, **asked)["hits"]["hits"]
            return [layout.hit(hit["_source"], hit["_score"], tenants) for hit in found]

        hits = Hits([], [])
        if dense is not None:
            knn = {
                "field": layout.DENSE,
                "query_vector": dense.tolist(),
                "k": limit,
                "num_candidates": min(max(_LEAST_CANDIDATES, 2 * limit), _MOST_CANDIDATES),
                "filter": visible,
            }
            # Elasticsearch scores (1 + cosine) / 2.
            hits.dense.extend(hit._replace(score=2 * hit.score - 1) for hit in best(knn=knn))
        if sparse.indices and (words := self._weighed(alias, sparse, visible)):
            query = {"bool": {"filter": visible, "should": words, "minimum_should_match": 1}}
            hits.sparse.extend(best(query=query))
        return hits

    def versions(self, generation: str, keys: Sequence[MemoryKey]) -> dict[MemoryKey, int]:
        asked = layout.by_point_id(keys)
        query = {"ids": {"values": [*asked]}}
        found = self._search(self._alias(generation), size=len(asked), source=_PAYLOAD, query=query)
        return {asked[hit["_id"]]: hit["_source"]["version"] for hit in found["hits"]["hits"]}

    def count(self, generation: str) -> int:
        alias = self._alias(generation)
        with _sorted_errors(alias):
            return int(self._reader.count(index=alias)["count"])

    def drop(self, generation: str) -> None:
        alias = self._alias(generation)
        with suppress(IndexMissing), _sorted_errors(alias):
            self._writer.indices.delete(index=_behind(alias))

    def close(self) -> None:
        self._reader.close()

    def _alias(self, generation: str) -> str:
        return f"{self._prefix}_{layout.checked_generation(generation)}".lower()

    def _weighed(self, alias: str, query: Sparse, visible: Sequence[_Query]) -> list[_Query]:
        """A clause for each term that the scope holds, weighed by its rarity there."""
        heaviest = sorted(zip(*query, strict=True), key=lambda pair: -pair[1])[:_MOST_TERMS]
        weights = {str(term): weight for term, weight in heaviest}
        each = {term: {"term": {_TERMS: term}} for term in weights}
        counted = self._search(
            alias,
            size=0,
            track_total_hits=True,
            query={"bool": {"filter": visible}},
            aggregations={"holders": {"filters": {"filters": each}}},
        )
        size = counted["hits"]["total"]["value"]
        return [
            {
                "rank_feature": {
                    "field": f"{layout.SPARSE}.{term}",
                    "linear": {},
                    "boost": weights[term] * remote.rarity(holders["doc_count"], size),
                }
            }
            for term, holders in counted["aggregations"]["holders"]["buckets"].items()
            if holders["doc_count"]
        ]

    def _search(self, alias: str, **asked: Any) -> Any:
        try:
            with _sorted_errors(alias):
                return self._reader.search(index=alias, allow_partial_search_results=False, **asked)
        except RetryableError as error:
            # A search that its index is dropped under reports failed shards.
            if isinstance(error.__cause__, ApiError):
                with _sorted_errors(alias):
                    self._reader.count(index=alias)
            raise

    def _bulk(self, generation: str, operations: Sequence[Mapping[str, Any]]) -> None:
        alias = self._alias(generation)
        with _sorted_errors(alias):
            answer = self._writer.bulk(
                index=alias, operations=operations, require_alias=True, refresh=True
            )
        # The answer is a 200 whatever became of each operation.
        for item in answer["items"]:
            (outcome,) = item.values()
            if "error" in outcome:
                raise _refusal(alias, outcome["status"], outcome["error"])


def _behind(alias: str) -> str:
    return f"{alias}-points"


def _mappings(dimensions: int) -> dict[str, Any]:
    return {
        "dynamic": False,
        "properties": {
            **_FILTER_FIELDS,
            _TERMS: {"type": "keyword", "doc_values": False},
            layout.SPARSE: {"type": "rank_features"},
            layout.DENSE: {
                "type": "dense_vector",
                "dims": dimensions,
                "index": True,
                "similarity": "cosine",
                "index_options": {"type": "hnsw"},  # the default is quantised
            },
        },
    }


def _document(point: Point) -> dict[str, Any]:
    weights = {str(term): weight for term, weight in zip(*point.sparse, strict=True)}
    dense = {} if point.dense is None else {layout.DENSE: point.dense.tolist()}
    return {**layout.payload(point), _TERMS: list(weights), layout.SPARSE: weights, **dense}


@contextmanager
def _sorted_errors(alias: str) -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        raise _refusal(alias, error.meta.status, error.body) from error
    except TransportError as error:
        raise remote.no_answer(_STORE, error) from error


def _refusal(alias: str, status: int, said: object) -> RemqError:
    if status == 404 and "index_not_found_exception" in str(said):
        return remote.missing(_STORE, alias)
    # A success is refused by the client when it comes from something that isn't Elasticsearch.
    return remote.refusal(_STORE, status if status >= 300 else 502, str(said))
