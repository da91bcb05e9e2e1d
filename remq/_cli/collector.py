"""Sparing the garbage collector what start-up makes.

Only the command does this. As a library, Remq leaves its host's collector alone.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def kept_for_good() -> Iterator[None]:
    """For imports and set-up. Each full collection would walk all their objects, and free none."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
