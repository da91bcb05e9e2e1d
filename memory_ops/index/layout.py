"""How a point is laid out, the same in every backend."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from hashlib import blake2b
from typing import Any
from uuid import UUID

from memory_ops.index.base import Hit, Point, Scope
from memory_ops.models.errors import PermanentError
from memory_ops.models.vectors import MemoryKey

DENSE = "dense"
SPARSE = "sparse"

TENANT = "tenant"
"""A hash of the workspace and the user. Deleted payloads stay on disk, so names aren't stored."""
KIND = "kind"
TAGS = "tags"
"""Hashes too."""
LEARNED = "learned"
"""In whole seconds since 1970."""

MAX_POINTS_FOR_OWN_RARITY = 2_000
"""Up to this size, a term's rarity is counted within the scope, so that other tenants' words can't
move its order. That takes a pass over the scope, so a larger one uses the whole index's counts."""

_GENERATION = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")


def point_id(key: MemoryKey) -> str:
    return str(UUID(bytes=_digest(*key)))


def by_point_id(keys: Iterable[MemoryKey]) -> dict[str, MemoryKey]:
    return {point_id(key): key for key in keys}


def payload(point: Point) -> dict[str, Any]:
    return {
        TENANT: _digest(point.key.workspace, point.user).hex(),
        KIND: point.kind,
        TAGS: tag_ids(point.tags),
        LEARNED: seconds(point.learned_at) if point.learned_at else 0,
        "memory": point.key.id,
        "version": point.version,
    }


def tag_ids(tags: Iterable[str]) -> list[str]:
    return [_digest(tag).hex() for tag in tags]


def seconds(time: datetime) -> int:
    return math.floor(time.timestamp())


def tenants(scope: Scope) -> dict[str, str]:
    """The tenants that `scope` may see, each with its workspace."""
    return {
        _digest(workspace, user).hex(): workspace
        for workspace in scope.workspaces
        for user in dict.fromkeys((None, scope.user))
    }


def hit(stored: Mapping[str, Any] | None, score: float, workspaces: Mapping[str, str]) -> Hit:
    assert stored is not None, "every search asks for the payload"
    return Hit(MemoryKey(workspaces[stored[TENANT]], stored["memory"]), stored["version"], score)


def checked_generation(generation: str) -> str:
    """A generation's name becomes a folder's, or part of a URL."""
    if not _GENERATION.fullmatch(generation):
        raise PermanentError("A generation's name takes only letters, digits, `_` and `-`.")
    return generation


def _digest(*names: str | None) -> bytes:
    return blake2b(json.dumps(names).encode(), digest_size=16).digest()
