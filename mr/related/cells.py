"""Three kinds of cell for a pair's sums. Each can add one common user's x and y, and be read.

packed    two words, for values on a grid: all six sums, exactly
product   two floats, for a cosine of other values: n and Σxy
wide      eight floats, relative to the pair's first values: a large offset costs no precision, and
          a constant item gives sums of exactly 0
"""

import numpy as np

from mr.columns import Array
from mr.kernels.intrinsics import add_two_floats, add_two_words
from mr.kernels.jit import inlined, subroutine
from mr.related.grid import FIELD_BITS
from mr.related.scores import Sums

_FIELD = (1 << FIELD_BITS) - 1
_N, _XY, _X, _Y, _XX, _YY, _X0, _Y0 = range(8)


def empty_cells(count: int, words: int, dtype: type) -> Array:
    """No cell straddles two cache lines."""
    room: Array = np.zeros(count * words + 8, dtype)
    start = -room.ctypes.data % 64 // 8
    return room[start : start + count * words].reshape(count, words)


@inlined
def add_packed(cells: Array, column: int, x: int, y: int, terms: Array) -> None:
    add_two_words(cells, 2 * column, terms[x], 2 * y)


@inlined
def read_packed(cell: Array, origin: float) -> Sums:
    n, x, xx = cell[0] & _FIELD, cell[0] >> FIELD_BITS & _FIELD, cell[0] >> 2 * FIELD_BITS
    y, yy, xy = cell[1] & _FIELD, cell[1] >> FIELD_BITS & _FIELD, cell[1] >> 2 * FIELD_BITS
    return Sums(n, float(x), float(y), float(xx), float(yy), float(xy), origin, origin)


@inlined
def add_product(cells: Array, column: int, x: float, y: float, _: None) -> None:
    add_two_floats(cells, 2 * column, 1.0, x * y)


@inlined
def read_product(cell: Array, _: float) -> Sums:
    return Sums(int(cell[_N]), 0.0, 0.0, 0.0, 0.0, cell[_XY], 0.0, 0.0)


@inlined
def add_wide(cells: Array, column: int, x: float, y: float, _: None) -> None:
    cell = cells[column]
    if cell[_N] == 0:
        cell[_X0], cell[_Y0] = x, y
    x, y = x - cell[_X0], y - cell[_Y0]
    _add_sums(cells, column, Sums(1, x, y, x * x, y * y, x * y, 0.0, 0.0))


@inlined
def read_wide(cell: Array, _: float) -> Sums:
    x0, y0 = cell[_X0], cell[_Y0]
    return Sums(int(cell[_N]), cell[_X], cell[_Y], cell[_XX], cell[_YY], cell[_XY], x0, y0)


@subroutine
def spill(packed: Array, wide: Array, width: int, origin: float) -> None:
    """Empty packed cells into wide ones, before a field can overflow."""
    for column in range(width):
        _add_sums(wide, column, read_packed(packed[column], origin))
        wide[column, _X0] = wide[column, _Y0] = origin
        packed[column, 0] = packed[column, 1] = 0


@inlined
def _add_sums(wide: Array, column: int, sums: Sums) -> None:
    add_two_floats(wide, 8 * column + _N, float(sums.n), sums.xy)
    add_two_floats(wide, 8 * column + _X, sums.x, sums.y)
    add_two_floats(wide, 8 * column + _XX, sums.xx, sums.yy)
