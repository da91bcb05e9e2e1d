import numpy as np

from memory_ops.index.base import Point, Scope
from memory_ops.models.vectors import MemoryKey
from memory_ops.text.terms import document_vector, query_vector

DIMENSIONS = 8
KINDS = ["task", "personal", "tool"]


def vector(seed, dimensions=DIMENSIONS):
    values = np.random.default_rng(seed).normal(size=dimensions).astype(np.float32)
    return values / np.linalg.norm(values)


def point(number, text="refund", *, workspace="w", kind="task", user=None, version=1, dense=True):
    key = MemoryKey(workspace, str(number))
    return Point(key, version, kind, user, vector(number) if dense else None, document_vector(text))


def search(index, generation, text="refund", near=0, scope=None, limit=10):
    scope = scope or Scope(["w"], KINDS)
    return index.search(generation, vector(near), query_vector(text), scope, limit)


def ids(hits):
    return [hit.key.id for hit in hits]
