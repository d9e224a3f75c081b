"""Three kinds of cell for a pair's sums. Each can add one common user's x and y, and be read.

packed    two words, for values on a grid: all six sums, exactly
product   two floats, for a cosine of other values: n and Σxy
wide      eight floats: the six sums, and the origins that x and y are counted from

A row's cells are one flat array: with a stride that it knows, the compiler can vectorise a sweep.
"""

import math

import numpy as np

from mr.columns import Array
from mr.kernels.intrinsics import add_floats, add_two_words
from mr.kernels.jit import inlined, subroutine
from mr.related.grid import FIELD_BITS
from mr.related.scores import Sums

_FIELD = (1 << FIELD_BITS) - 1
_X, _XX, _N, _XY, _Y, _YY, _X0, _Y0 = range(8)


def aligned_zeros(shape: tuple[int, ...], dtype: type) -> Array:
    """They start on a cache line, so that no cell straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


@inlined
def add_packed(cells: Array, column: int, x: int, y: int, terms: Array) -> None:
    add_two_words(cells, 2 * column, terms[x], 2 * y)


@inlined
def add_fields(cells: Array, word: int, low: int, middle: int, high: int) -> None:
    """A packed cell's first word has n, Σx and Σx², and its second Σy, Σy² and Σxy."""
    cells[np.uint64(word)] += low | middle << FIELD_BITS | high << 2 * FIELD_BITS


@inlined
def read_packed(cells: Array, column: int, origin: float) -> Sums:
    cell = cells[np.uint64(2 * column)], cells[np.uint64(2 * column + 1)]
    n, x, xx = cell[0] & _FIELD, cell[0] >> FIELD_BITS & _FIELD, cell[0] >> 2 * FIELD_BITS
    y, yy, xy = cell[1] & _FIELD, cell[1] >> FIELD_BITS & _FIELD, cell[1] >> 2 * FIELD_BITS
    return Sums(_count(n), _real(x), _real(y), _real(xx), _real(yy), _real(xy), origin, origin)


@inlined
def _count(field: float) -> int:
    return int(np.int32(field))  # AVX2 converts vectors of 32-bit integers only


@inlined
def _real(field: int) -> float:
    return float(_count(field))


@inlined
def add_product(cells: Array, column: int, x: float, y: float, _: None) -> None:
    add_floats(cells, 2 * column, (1.0, x * y))


@inlined
def read_product(cells: Array, column: int, _: float) -> Sums:
    n, xy = cells[np.uint64(2 * column)], cells[np.uint64(2 * column + 1)]
    return Sums(_count(n), 0.0, 0.0, 0.0, 0.0, xy, 0.0, 0.0)


@inlined
def add_wide(cells: Array, column: int, x: float, y: float, _: None) -> None:
    x, y = np.float64(x), np.float64(y)
    _add_sums(cells, column, Sums(1, x, y, x * x, y * y, x * y, 0.0, 0.0))


@inlined
def add_relative(cells: Array, column: int, x: float, y: float, _: None) -> None:
    """Counted from the pair's first values: an offset costs no digits, and a constant gives 0."""
    if cells[_wide(column, _N)] == 0:
        cells[_wide(column, _X0)], cells[_wide(column, _Y0)] = x, y
    add_wide(cells, column, x - cells[_wide(column, _X0)], y - cells[_wide(column, _Y0)], None)


@inlined
def _add_sums(cells: Array, column: int, sums: Sums) -> None:
    add_floats(cells, _wide(column, _X), (sums.x, sums.xx, sums.n, sums.xy))
    add_floats(cells, _wide(column, _Y), (sums.y, sums.yy))


@inlined
def read_wide(cells: Array, column: int, _: float) -> Sums:
    n, xy = cells[_wide(column, _N)], cells[_wide(column, _XY)]
    x, xx, x0 = cells[_wide(column, _X)], cells[_wide(column, _XX)], cells[_wide(column, _X0)]
    y, yy, y0 = cells[_wide(column, _Y)], cells[_wide(column, _YY)], cells[_wide(column, _Y0)]
    return Sums(_count(n), x, y, xx, yy, xy, x0, y0)


@inlined
def _wide(column: int, word: int) -> np.uint64:
    return np.uint64(8 * column + word)


@subroutine
def spill(packed: Array, wide: Array, width: int, origin: float) -> None:
    """Empty packed cells into wide ones, before a field can overflow."""
    for column in range(width):
        _add_sums(wide, column, read_packed(packed, column, origin))
        wide[_wide(column, _X0)] = wide[_wide(column, _Y0)] = origin
        packed[2 * column] = packed[2 * column + 1] = 0
