"""Keeping freed memory at hand while chunks are read, and giving it back before a tile is.

Each chunk takes arrays of much the same sizes as the last. glibc would give them back to the system
in between, and faulting them in again is up to a third of the time that parsing takes.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from malloc.h
_LARGEST_KEPT = 32 << 20  # what glibc's own thresholds grow to: this, and twice this


@contextmanager
def reusing_memory() -> Iterator[None]:
    libc = ctypes.CDLL(None)
    if not hasattr(libc, "gnu_get_libc_version"):
        yield
        return
    libc.mallopt(_MMAP_THRESHOLD, _LARGEST_KEPT)
    libc.mallopt(_TRIM_THRESHOLD, 8 * _LARGEST_KEPT)
    try:
        yield
    finally:
        libc.mallopt(_TRIM_THRESHOLD, 2 * _LARGEST_KEPT)
        libc.malloc_trim(0)


def release_freed_memory() -> None:
    """What earlier steps freed is in small pieces, so large arrays would come on top of it."""
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
