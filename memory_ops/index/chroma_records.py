"""Remq's points as Chroma's records.

A self-hosted Chroma has no sparse vectors. So a record's metadata lists its hashed terms, for
filters, and its document carries their weights, for BM25 to be worked out here. The document
carries the payload too, because metadata with lists is about ten times slower to fetch.
"""

import base64
import json
from collections.abc import Sequence
from typing import Any
from uuid import UUID

import numpy as np

from memory_ops.index import layout
from memory_ops.index.base import Point

TERMS = "terms"
HAS_VECTOR = "has_vector"

_WEIGHTED_TERM = np.dtype([("term", "<u4"), ("weight", "<f4")])


def upsert_body(points: Sequence[Point], dimensions: int) -> dict[str, Any]:
    by_id = {layout.point_id(point.key): point for point in points}  # Chroma refuses a repeated id
    return {
        "ids": list(by_id),
        "embeddings": [_embedding(id_, point, dimensions) for id_, point in by_id.items()],
        "documents": [_document(point) for point in by_id.values()],
        "metadatas": [_metadata(point) for point in by_id.values()],
    }


def payload_of(document: str) -> dict[str, Any]:
    payload: dict[str, Any] = json.loads(document.partition("\n")[0])
    return payload


def weights_in(documents: Sequence[str], terms: Sequence[int]) -> list[dict[int, float]]:
    """For each document, its weights for `terms`."""
    wanted = set(terms)
    found = []
    for document in documents:
        packed = base64.b64decode(document.partition("\n")[2])
        pairs = np.frombuffer(packed, _WEIGHTED_TERM).tolist()
        found.append({term: weight for term, weight in pairs if term in wanted})
    return found


def _embedding(point_id: str, point: Point, dimensions: int) -> list[float]:
    vector = point.dense
    if vector is None:
        # Every record needs one. Filters hide these, and equal ones would clog the HNSW graph.
        vector = np.random.default_rng(UUID(point_id).int).standard_normal(dimensions, np.float32)
    values: list[float] = vector.tolist()
    return values


def _document(point: Point) -> str:
    pairs = np.array(list(zip(*point.sparse, strict=True)), _WEIGHTED_TERM)
    return f"{json.dumps(layout.payload(point))}\n{base64.b64encode(pairs.tobytes()).decode()}"


def _metadata(point: Point) -> dict[str, Any]:
    payload = layout.payload(point)
    return {
        **{name: payload[name] for name in (layout.TENANT, layout.KIND, layout.LEARNED)},
        layout.TAGS: payload[layout.TAGS] or None,
        HAS_VECTOR: point.dense is not None,
        TERMS: point.sparse.indices or None,  # an upsert keeps the keys that it doesn't name
    }
