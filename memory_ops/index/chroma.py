"""The index on a Chroma server (1.5 or later): one collection a generation.

This speaks Chroma's HTTP API. Its thin client has no timeout, and overwrites the files of
`chromadb` where both are installed.
"""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import httpx

from memory_ops.index import chroma_records as records
from memory_ops.index import layout, remote
from memory_ops.index.base import Hit, Hits, IndexMissing, Point, Scope
from memory_ops.models.errors import PermanentError
from memory_ops.models.vectors import MemoryKey, Vector
from memory_ops.settings.index import IndexSettings
from memory_ops.text.terms import Sparse

_STORE = "Chroma"
_COLLECTIONS = "api/v2/tenants/default_tenant/databases/default_database/collections"
MOST_RECORDS = layout.MAX_POINTS_FOR_OWN_RARITY
_MOST_TERMS = 128

_Filter = dict[str, Any]


class _Collection(NamedTuple):
    path: str
    dimensions: int


class ChromaIndex(remote.RemoteIndex):
    def __init__(self, settings: IndexSettings) -> None:
        super().__init__()
        self._prefix = settings.collection
        key = settings.api_key
        self._http = httpx.Client(
            base_url=remote.server_url(settings, 8000),
            headers={"X-Chroma-Token": key.get_secret_value()} if key else None,
            verify=remote.tls_context(settings),
        )
        self._known: dict[str, _Collection] = {}

    def create(self, generation: str, dimensions: int) -> None:
        body = {
            "name": self._name(generation),
            "get_or_create": True,
            "configuration": {"hnsw": {"space": "cosine"}},
            "metadata": {"dimensions": dimensions},
        }
        self._ask(generation, "POST", "", body, remote.WRITE_SECONDS)

    def _upsert(self, generation: str, points: Sequence[Point]) -> None:
        path, dimensions = self._collection(generation)
        # Chroma would take the width of the first vector that it is given.
        if any(point.dense is not None and point.dense.size != dimensions for point in points):
            raise PermanentError(
                f"The index holds vectors of {dimensions} dimensions. Run `remq reindex`.",
                code="index_rejected",
            )
        body = records.upsert_body(points, dimensions)
        self._ask(generation, "POST", f"{path}/upsert", body, remote.WRITE_SECONDS)

    def _delete(self, generation: str, ids: list[str]) -> None:
        path = self._collection(generation).path
        self._ask(generation, "POST", f"{path}/delete", {"ids": ids}, remote.WRITE_SECONDS)

    def search(
        self, generation: str, dense: Vector | None, sparse: Sparse, scope: Scope, limit: int
    ) -> Hits:
        tenants = layout.tenants(scope)
        if not (tenants and scope.kinds) or (dense is None and not sparse.indices):
            self.count(generation)
            return Hits([], [])
        visible: list[_Filter] = [
            {layout.TENANT: {"$in": list(tenants)}},
            {layout.KIND: {"$in": list(scope.kinds)}},
            *({layout.TAGS: {"$contains": tag}} for tag in layout.tag_ids(scope.tags)),
        ]
        if scope.since:
            visible.append({layout.LEARNED: {"$gte": layout.seconds(scope.since)}})
        near = [] if dense is None else self._nearest(generation, dense, visible, limit)
        worded = self._best_worded(generation, sparse, visible, limit) if sparse.indices else []
        return Hits(_hits(near, tenants), _hits(worded, tenants))

    def versions(self, generation: str, keys: Sequence[MemoryKey]) -> dict[MemoryKey, int]:
        asked = layout.by_point_id(keys)
        body = {"ids": [*asked], "include": ["documents"]}
        found = self._ask(generation, "POST", f"{self._collection(generation).path}/get", body)
        return {
            asked[id_]: records.payload_of(document)["version"]
            for id_, document in zip(found["ids"], found["documents"], strict=True)
            if document
        }

    def count(self, generation: str) -> int:
        return int(self._ask(generation, "GET", f"{self._collection(generation).path}/count"))

    def drop(self, generation: str) -> None:
        with suppress(IndexMissing):
            path = f"/{self._name(generation)}"
            self._ask(generation, "DELETE", path, seconds=remote.WRITE_SECONDS)
        self._known.pop(generation, None)

    def close(self) -> None:
        self._http.close()

    def _nearest(
        self, generation: str, dense: Vector, visible: Sequence[_Filter], limit: int
    ) -> list[tuple[float, str]]:
        body = {
            "query_embeddings": [dense.tolist()],
            "n_results": limit,
            "where": {"$and": [*visible, {records.HAS_VECTOR: True}]},
            "include": ["documents", "distances"],
        }
        found = self._ask(generation, "POST", f"{self._collection(generation).path}/query", body)
        pairs = zip(found["distances"][0], found["documents"][0], strict=True)
        # A record that is deleted during the query comes back without its document.
        return [(1 - distance, document) for distance, document in pairs if document]

    def _best_worded(
        self, generation: str, query: Sparse, visible: Sequence[_Filter], limit: int
    ) -> list[tuple[float, str]]:
        """A small scope is read whole. A large one is sampled, to learn which terms are rare."""
        sample = self._documents(generation, visible)
        weights = dict(zip(sample, records.weights_in(sample, query.indices), strict=True))
        holders = _holders(weights.values())
        if len(sample) > MOST_RECORDS:
            rarest_first = sorted(query.indices, key=lambda term: holders[term])
            more = self._holding(generation, visible, rarest_first[:_MOST_TERMS])
            weights.update(zip(more, records.weights_in(more, query.indices), strict=True))
        worth = {
            term: weight * remote.rarity(holders[term], len(sample))
            for term, weight in zip(*query, strict=True)
        }
        scored = (
            (sum(worth[term] * weight for term, weight in held.items()), document)
            for document, held in weights.items()
            if held
        )
        return heapq.nlargest(limit, scored)

    def _holding(self, generation: str, visible: Sequence[_Filter], terms: list[int]) -> list[str]:
        """The records that hold any of `terms`. If they overflow, the commoner terms give way."""
        each: list[_Filter] = [{records.TERMS: {"$contains": term}} for term in terms]
        found = self._documents(generation, [*visible, {"$or": each} if each[1:] else each[0]])
        if len(found) <= MOST_RECORDS:
            return found
        holders = _holders(records.weights_in(found, terms))
        rarer = [term for term in terms if holders[term] * len(terms) < holders.total()]
        return found + self._holding(generation, visible, rarer) if rarer else found

    def _documents(self, generation: str, filters: Sequence[_Filter]) -> list[str]:
        body = {"where": {"$and": filters}, "limit": MOST_RECORDS + 1, "include": ["documents"]}
        found = self._ask(generation, "POST", f"{self._collection(generation).path}/get", body)
        return [document for document in found["documents"] if document]

    def _name(self, generation: str) -> str:
        return f"{self._prefix}_{layout.checked_generation(generation)}"

    def _collection(self, generation: str) -> _Collection:
        if (known := self._known.get(generation)) is None:
            found = self._ask(generation, "GET", f"/{self._name(generation)}")
            known = _Collection(f"/{found['id']}", found["metadata"]["dimensions"])
            self._known[generation] = known
        return known

    def _ask(
        self,
        generation: str,
        method: str,
        path: str,
        body: object = None,
        seconds: float = remote.READ_SECONDS,
    ) -> Any:
        try:
            answer = self._http.request(method, _COLLECTIONS + path, json=body, timeout=seconds)
            if answer.is_success:
                return answer.json()
        except (httpx.HTTPError, ValueError) as error:
            raise remote.no_answer(_STORE, error) from error
        half_dropped = answer.status_code == 412 and re.search(r"Missing \w+ segment", answer.text)
        if half_dropped or (answer.status_code == 404 and "NotFoundError" in answer.text):
            self._known.pop(generation, None)
            raise remote.missing(_STORE, self._name(generation))
        raise remote.refusal(_STORE, answer.status_code, answer.text)


def _holders(weights: Iterable[Mapping[int, float]]) -> Counter[int]:
    return Counter(term for held in weights for term in held)


def _hits(scored: Iterable[tuple[float, str]], tenants: Mapping[str, str]) -> list[Hit]:
    return [layout.hit(records.payload_of(document), score, tenants) for score, document in scored]
