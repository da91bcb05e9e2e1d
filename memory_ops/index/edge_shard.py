"""Remq's points and searches in Qdrant Edge's terms."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path

import qdrant_edge as edge

from memory_ops.index import layout
from memory_ops.index.base import Hit, Hits, Point, Scope
from memory_ops.models.vectors import Vector
from memory_ops.text.terms import Sparse

# Testing a point against the filter takes longer than scoring it.
_LEAST_SHARE_TO_SIFT = 0.5


def create_shard(path: Path, dimensions: int) -> edge.EdgeShard:
    # A byte for each dimension is enough to pick candidates. The ledger's vectors rank them.
    datatype = edge.VectorStorageDatatype.Turbo8
    dense = edge.EdgeVectorParams(dimensions, edge.Distance.Cosine, datatype=datatype)
    config = edge.EdgeConfig(
        vectors={layout.DENSE: dense},
        sparse_vectors={layout.SPARSE: edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf)},
        # Searches don't run side by side, and one is quickest on one segment and one thread.
        optimizers=edge.EdgeOptimizersConfig(default_segment_number=1),
        max_search_threads=1,
    )
    shard = edge.EdgeShard.create(str(path), config)
    for field in (layout.TENANT, layout.KIND, layout.TAGS):
        schema = edge.KeywordIndexParams(is_tenant=field == layout.TENANT)
        shard.update(edge.UpdateOperation.create_field_index(field, schema))
    return shard


def upsert_points(shard: edge.EdgeShard, points: Sequence[Point]) -> None:
    shard.update(edge.UpdateOperation.upsert_points([_edge_point(point) for point in points]))


def search_shard(
    shard: edge.EdgeShard, dense: Vector | None, sparse: Sparse, scope: Scope, limit: int
) -> Hits:
    tenants = layout.tenants(scope)
    narrower = [_among(layout.TAGS, [tag]) for tag in layout.tag_ids(scope.tags)]
    if scope.since:
        recent = edge.RangeFloat(gte=layout.seconds(scope.since))
        narrower.append(edge.FieldCondition(layout.LEARNED, range=recent))
    ours = [_among(layout.TENANT, tenants), _among(layout.KIND, scope.kinds)]
    visible = edge.Filter(must=[*ours, *narrower])
    size = shard.count(edge.CountRequest(exact=False, filter=visible))

    def nearest(query: edge.Query, params: edge.SearchParams | None = None) -> list[Hit]:
        request = edge.QueryRequest(
            limit, query=query, filter=visible, params=params, with_payload=True
        )
        return [layout.hit(found.payload, found.score, tenants) for found in shard.query(request)]

    def sifted(query: edge.Query) -> list[Hit]:
        """The same from a search of the whole shard, or nothing if too few of those are visible."""
        share = size / max(1, shard.count(edge.CountRequest(exact=False)))
        if narrower or share < _LEAST_SHARE_TO_SIFT:
            return []
        request = edge.QueryRequest(math.ceil(limit / share**2), query=query, with_payload=True)
        found = [
            layout.hit(stored, point.score, tenants)
            for point in shard.query(request)
            if (stored := point.payload)
            and stored[layout.TENANT] in tenants
            and stored[layout.KIND] in scope.kinds
        ]
        return found[:limit] if len(found) >= limit else []

    hits = Hits([], [])
    if dense is not None:
        query = edge.Query.Nearest(dense.tolist(), layout.DENSE)
        hits.dense.extend((size > limit and sifted(query)) or nearest(query))
    if sparse.indices:
        own_rarity = size <= layout.MAX_POINTS_FOR_OWN_RARITY
        rarity = edge.SearchParams(idf=edge.IdfParams(visible)) if own_rarity else None
        query = edge.Query.Nearest(edge.SparseVector(*sparse), layout.SPARSE)
        hits.sparse.extend(nearest(query, rarity))
    return hits


def _among(field: str, values: Collection[str]) -> edge.FieldCondition:
    if len(values) == 1:  # which Edge matches sooner than a list of one
        return edge.FieldCondition(field, match=edge.MatchValue(*values))
    return edge.FieldCondition(field, match=edge.MatchAny(list(values)))


def _edge_point(point: Point) -> edge.Point:
    vectors: dict[str, edge.NamedVector] = {layout.SPARSE: edge.SparseVector(*point.sparse)}
    if point.dense is not None:
        vectors[layout.DENSE] = point.dense.tolist()
    return edge.Point(layout.point_id(point.key), vectors, layout.payload(point))
