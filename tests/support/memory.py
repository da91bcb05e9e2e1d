"""Counting the memory that Python allocates."""

import tracemalloc
from contextlib import contextmanager


@contextmanager
def peak_megabytes():
    """Gives a function that tells, after the block, the most that it held."""
    tracemalloc.start()
    try:
        yield lambda: peak / 2**20
    finally:
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
