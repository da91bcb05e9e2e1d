"""The shared index: one collection a generation, on a Qdrant server (1.19 or later)."""

import re
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

import httpx
from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import UnexpectedResponse
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from memory_ops.index import layout, remote
from memory_ops.index.base import Hit, Hits, IndexMissing, Point, Scope
from memory_ops.index.server_errors import AlreadyExists, sorted_errors
from memory_ops.models.errors import PermanentError, SettingsError
from memory_ops.models.vectors import MemoryKey, Vector
from memory_ops.settings.index import IndexSettings
from memory_ops.text.terms import Sparse

_SCOPE_SIZE_SECONDS = 60
_OLDEST_SERVER = (1, 19)
_FILTER_FIELDS: dict[str, models.KeywordIndexParams | models.PayloadSchemaType] = {
    layout.TENANT: models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, is_tenant=True),
    layout.KIND: models.PayloadSchemaType.KEYWORD,
    layout.TAGS: models.PayloadSchemaType.KEYWORD,
    layout.LEARNED: models.PayloadSchemaType.INTEGER,
}


class ServerIndex(remote.RemoteIndex):
    def __init__(self, settings: IndexSettings) -> None:
        super().__init__()
        self._prefix = settings.collection
        self._reader = _client(settings, remote.READ_SECONDS)
        self._writer = _client(settings, remote.WRITE_SECONDS)
        self._is_small = lru_cache(maxsize=4_096)(self._ask_is_small)
        self._version_is_checked = False

    def create(self, generation: str, dimensions: int) -> None:
        collection = self._collection(generation)
        self._require_version()
        with suppress(AlreadyExists), sorted_errors(collection):
            self._writer.create_collection(
                collection,
                vectors_config={
                    layout.DENSE: models.VectorParams(
                        size=dimensions, distance=models.Distance.COSINE
                    )
                },
                sparse_vectors_config={
                    layout.SPARSE: models.SparseVectorParams(modifier=models.Modifier.IDF)
                },
            )
        # The loser of a race does this too, since the winner may die before it gets here. In a
        # cluster the winner's collection can take a moment to appear.
        patiently = Retrying(
            retry=retry_if_exception_type(IndexMissing),
            stop=stop_after_attempt(6),
            wait=wait_exponential(0.1),
            reraise=True,
        )
        patiently(self._add_filter_fields, generation)
        self._up_to_date.add(generation)

    def _upsert(self, generation: str, points: Sequence[Point]) -> None:
        with sorted_errors(collection := self._collection(generation)):
            self._writer.upsert(collection, [_struct(point) for point in points], wait=True)

    def _delete(self, generation: str, ids: list[str]) -> None:
        with sorted_errors(collection := self._collection(generation)):
            self._writer.delete(collection, models.PointIdsList(points=[*ids]), wait=True)

    def search(
        self, generation: str, dense: Vector | None, sparse: Sparse, scope: Scope, limit: int
    ) -> Hits:
        collection = self._collection(generation)
        self._require_version()
        tenants = layout.tenants(scope)
        shown = (tuple(tenants), tuple(scope.kinds))
        visible = _filter(*shown, scope.tags, scope.since)
        base = models.QueryRequest(filter=visible, limit=limit, with_payload=True)
        requests = {}
        if dense is not None:
            requests[layout.DENSE] = base.model_copy(
                update={"query": models.NearestQuery(nearest=dense.tolist()), "using": layout.DENSE}
            )
        if sparse.indices:
            query = models.NearestQuery(nearest=_sparse_vector(sparse))
            request = base.model_copy(update={"query": query, "using": layout.SPARSE})
            if self._is_small(collection, *shown, int(time.monotonic() / _SCOPE_SIZE_SECONDS)):
                request.params = models.SearchParams(idf=models.IdfCorpusParams(corpus=visible))
            requests[layout.SPARSE] = request
        if not requests:
            self.count(generation)
            return Hits([], [])
        batch = models.QueryRequestBatch(searches=list(requests.values()))
        # The client's own method first makes a deep copy of each vector, number by number.
        with sorted_errors(collection):
            answers = self._reader.http.search_api.query_batch_points(
                collection, query_request_batch=batch
            ).result
        hits: dict[str, list[Hit]] = {
            name: [layout.hit(found.payload, found.score, tenants) for found in answer.points]
            for name, answer in zip(requests, answers or [], strict=True)
        }
        return Hits(hits.get(layout.DENSE, []), hits.get(layout.SPARSE, []))

    def versions(self, generation: str, keys: Sequence[MemoryKey]) -> dict[MemoryKey, int]:
        collection, asked = self._collection(generation), layout.by_point_id(keys)
        with sorted_errors(collection):
            found = self._reader.retrieve(collection, [*asked])
        return {asked[str(its.id)]: its.payload["version"] for its in found if its.payload}

    def count(self, generation: str) -> int:
        collection = self._collection(generation)
        self._require_version()
        with sorted_errors(collection):
            return self._reader.count(collection, exact=True).count

    def drop(self, generation: str) -> None:
        collection = self._collection(generation)
        with suppress(IndexMissing), sorted_errors(collection):
            self._writer.delete_collection(collection)

    def close(self) -> None:
        self._reader.close()
        self._writer.close()

    def _collection(self, generation: str) -> str:
        return f"{self._prefix}_{layout.checked_generation(generation)}"

    def _require_version(self) -> None:
        """An older server ignores `idf` without a word, and so ranks by other users' words."""
        if self._version_is_checked:
            return
        with sorted_errors(self._prefix):
            try:
                version = self._reader.info().version
            except UnexpectedResponse as error:
                if error.status_code not in (403, 404):
                    raise
                version = ""  # a proxy may pass on only /collections
        numbers = tuple(map(int, re.findall(r"\d+", version)[:2]))
        if numbers and numbers < _OLDEST_SERVER:
            raise PermanentError(
                f"Qdrant is version {version}, and Remq needs 1.19 or later: upgrade it.",
                code="index_too_old",
            )
        self._version_is_checked = True

    def _add_filter_fields(self, generation: str) -> None:
        with sorted_errors(collection := self._collection(generation)):
            for field, schema in _FILTER_FIELDS.items():
                self._writer.create_payload_index(collection, field, schema, wait=True)

    def _ask_is_small(
        self, collection: str, tenants: tuple[str, ...], kinds: tuple[str, ...], _period: int
    ) -> bool:
        with sorted_errors(collection):
            size = self._reader.count(collection, _filter(tenants, kinds), exact=False).count
        return size <= layout.MAX_POINTS_FOR_OWN_RARITY


def _client(settings: IndexSettings, timeout: int) -> QdrantClient:
    remote.server_url(settings, 6333)
    with warnings.catch_warnings():
        # A key over plain HTTP is the usual set-up inside a private network.
        warnings.filterwarnings("ignore", "Api key is used with an insecure connection")
        try:
            return QdrantClient(
                url=settings.url,
                port=None,
                api_key=settings.api_key.get_secret_value() if settings.api_key else None,
                timeout=timeout,
                verify=remote.tls_context(settings),
                check_compatibility=False,
                # Only vectors are sent, so the client needn't comb each request for text to embed.
                cloud_inference=True,
                # The client turns keep-alive off for loopback. Qdrant drops idle sockets at 5 s.
                limits=httpx.Limits(max_keepalive_connections=32, keepalive_expiry=4),
            )
        except ValueError:
            raise SettingsError("index.url isn't a valid URL.") from None


def _filter(
    tenants: Sequence[str],
    kinds: Sequence[str],
    tags: Sequence[str] = (),
    since: datetime | None = None,
) -> models.Filter:
    among = [(layout.TENANT, tenants), (layout.KIND, kinds)]
    among += [(layout.TAGS, [tag]) for tag in layout.tag_ids(tags)]
    must: list[models.Condition] = [
        models.FieldCondition(key=key, match=models.MatchAny(any=[*values]))
        for key, values in among
    ]
    if since:
        recent = models.Range(gte=layout.seconds(since))
        must.append(models.FieldCondition(key=layout.LEARNED, range=recent))
    return models.Filter(must=must)


def _sparse_vector(sparse: Sparse) -> models.SparseVector:
    return models.SparseVector(indices=sparse.indices, values=sparse.values)


def _struct(point: Point) -> models.PointStruct:
    vectors: dict[str, models.Vector] = {layout.SPARSE: _sparse_vector(point.sparse)}
    if point.dense is not None:
        vectors[layout.DENSE] = point.dense.tolist()
    identity = layout.point_id(point.key)
    return models.PointStruct(id=identity, vector=vectors, payload=layout.payload(point))
