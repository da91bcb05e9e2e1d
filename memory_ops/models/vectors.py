"""What the ledger, the index and the embedder hand each other."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]
_STORED = np.dtype("<f2")


class MemoryKey(NamedTuple):
    workspace: str
    id: str


def packed(vector: Vector) -> bytes:
    """As the ledger keeps it. Half precision moves a cosine by less than 0.001."""
    return vector.astype(_STORED).tobytes()


def unpacked(stored: bytes) -> Vector:
    return np.frombuffer(stored, _STORED).astype(np.float32)


def packed_size(dimensions: int) -> int:
    return dimensions * _STORED.itemsize
