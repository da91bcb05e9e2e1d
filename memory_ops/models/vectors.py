"""What the ledger, the index and the embedder hand each other."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]


class MemoryKey(NamedTuple):
    workspace: str
    id: str
