"""Setting up the garbage collector and the allocator.

Only the command does this. As a library, Remq leaves its host's alone.
"""

import ctypes
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@contextmanager
def kept_for_good() -> Iterator[None]:
    """For imports and set-up. Each full collection would walk all their objects, and free none."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def give_large_blocks_back() -> None:
    """After one large block, glibc keeps all such in its heaps, where a load leaves holes."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 256 * 1024)
        mallopt(_M_TRIM_THRESHOLD, 2 * 1024 * 1024)
