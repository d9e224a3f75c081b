"""Counting sorts and gathers over uint32 codes."""

import numpy as np

from mr.columns import Array, offsets_of
from mr.kernels.jit import kernel

_MANY = 1 << 15  # rows: from here a kernel pays, as NumPy would first widen them to 64 bits


def count_codes(codes: Array, distinct: int) -> Array:
    counts = np.zeros(distinct, np.int64)
    _count(codes, counts)
    return counts


def group_rows(codes: Array, distinct: int, rows: Array | None = None) -> tuple[Array, Array]:
    """Row numbers ordered by code, and the offset of each code's group among them.

    Within a group, rows keep their order in `rows`, so two calls sort by two columns.
    """
    if rows is None:
        rows = np.arange(len(codes), dtype=np.uint32)
    offsets = offsets_of(count_codes(codes, distinct))
    order = np.empty(len(codes), np.uint32)
    _scatter(codes, rows, offsets[:-1].astype(np.uint32), order)
    return order, offsets


def gather(values: Array, rows: Array) -> Array:
    """values[rows], for rows that are known to be in range."""
    some_numbers = len(values) and values.dtype.kind in "uif"
    if rows.dtype != np.uint32 or len(rows) < _MANY or not some_numbers:
        return values.take(rows, mode="wrap")
    gathered, words = np.empty(len(rows), values.dtype), f"u{values.itemsize}"
    _gather(values.view(words), rows, gathered.view(words))
    return gathered


@kernel
def _gather(values: Array, rows: Array, gathered: Array) -> None:
    count = np.uint64(len(values))
    for at in range(len(rows)):
        row = np.uint64(rows[at])
        gathered[at] = values[row if row < count else row % count]


@kernel
def _count(codes: Array, counts: Array) -> None:
    for row in range(len(codes)):
        counts[codes[row]] += 1


@kernel
def _scatter(codes: Array, rows: Array, cursors: Array, order: Array) -> None:
    for at in range(len(rows)):
        code = codes[rows[at]]
        order[cursors[code]] = rows[at]
        cursors[code] += 1
