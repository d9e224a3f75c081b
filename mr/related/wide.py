"""Adding one user's x and y to a wide cell, as vector instructions and without a branch."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

X, Y, XX, YY, N, XY, X0, Y0 = range(8)  # a cell's words

_I32, _HALF = ir.IntType(32), ir.VectorType(ir.DoubleType(), 4)


def _emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    cells, word, x, y = values

    def lanes(first: Any, second: Any, *order: int) -> Any:
        """Lanes 0 to 3 are the first's, and 4 to 7 the second's."""
        return builder.shuffle_vector(first, second, ir.VectorType(_I32, 4)(order))

    data = context.make_array(signature.args[0])(context, builder, cells).data
    low = builder.bitcast(builder.gep(data, [word]), _HALF.as_pointer())
    high = builder.gep(low, [_I32(1)])
    sums, rest, ones = builder.load(low, align=8), builder.load(high, align=8), _HALF([1.0] * 4)
    xs, ys = (builder.insert_element(_HALF(None), value, _I32(0)) for value in (x, y))
    pair = lanes(xs, ys, 0, 4, 0, 4)
    is_first = builder.fcmp_ordered("==", lanes(rest, rest, 0, 0, 0, 0), _HALF(None))
    origins = builder.select(is_first, pair, lanes(rest, rest, 2, 3, 2, 3))
    pair = builder.fsub(pair, origins)
    sums = builder.fadd(sums, builder.fmul(pair, lanes(ones, pair, 0, 1, 6, 7)))
    products = builder.fmul(pair, lanes(pair, pair, 1, 0, 3, 2))
    rest = builder.fadd(rest, lanes(ones, products, 0, 5, 6, 7))
    builder.store(sums, low, align=8)
    builder.store(lanes(rest, origins, 0, 1, 6, 7), high, align=8)
    return context.get_dummy_value()


def _add_to_wide(typing: Any, cells: Any, word: Any, x: Any, y: Any) -> Any:
    """The cell starts at cells[word]. If it is empty, x and y become its origins."""
    return types.void(cells, types.int64, types.float64, types.float64), _emit


add_to_wide = cast(Callable[..., None], intrinsic(_add_to_wide))
