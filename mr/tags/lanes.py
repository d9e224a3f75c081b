"""The dot products of one item with LANES users at once, as vector instructions.

Products are rounded before they are added, and each lane adds in the order of tags. So a sum has
the same bits on any processor, whichever users share its block.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 32  # their sums fit the registers of AVX2 and of NEON

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


def _spread(builder: Any, number: Any) -> Any:
    single = builder.insert_element(_VECTOR(ir.Undefined), number, _I32(0))
    return builder.shuffle_vector(single, single, ir.VectorType(_I32, LANES)(None))


def _emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    *arrays, start, stop, divisor = values
    table, slots, bars, sums, tags, weights = (
        context.make_array(kind)(context, builder, array).data
        for kind, array in zip(signature.args, arrays, strict=False)
    )
    table, bars, sums = (builder.bitcast(at, _VECTOR.as_pointer()) for at in (table, bars, sums))
    total = cgutils.alloca_once_value(builder, _VECTOR(None))
    with cgutils.for_range_slice(builder, start, stop, _I64(1)) as (entry, _):
        tag = builder.zext(builder.load(builder.gep(tags, [entry])), _I64)
        slot = builder.zext(builder.load(builder.gep(slots, [tag])), _I64)
        row = builder.load(builder.gep(table, [slot]), align=8)
        weight = _spread(builder, builder.load(builder.gep(weights, [entry])))
        builder.store(builder.fadd(builder.load(total), builder.fmul(row, weight)), total)
    least = builder.fmul(builder.load(bars, align=8), _spread(builder, divisor))
    above = builder.fcmp_ordered(">", builder.load(total), least)
    lanes = builder.zext(builder.bitcast(above, ir.IntType(LANES)), _I64)
    with builder.if_then(builder.icmp_unsigned("!=", lanes, _I64(0))):
        builder.store(builder.load(total), sums, align=8)
    return lanes


def _lanes_above(
    typing: Any,
    table: Any,
    slots: Any,
    bars: Any,
    sums: Any,
    tags: Any,
    weights: Any,
    start: Any,
    stop: Any,
    divisor: Any,
) -> Any:
    """total = Σ table[slots[tags[e]]] · weights[e], for e from `start` to `stop`.

    Gives a bit for each lane where total > bars · divisor. If there is any, sums = total.
    """
    numbers, reals = types.uint32[::1], types.float64[::1]
    arrays = (types.float64[:, ::1], numbers, reals, reals, numbers, reals)
    return types.int64(*arrays, types.int64, types.int64, types.float64), _emit


def _lowest_lane(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.true_bit)

    return types.int64(types.int64), emit


lanes_above = cast(Callable[..., int], intrinsic(_lanes_above))
lowest_lane = cast(Callable[[int], int], intrinsic(_lowest_lane))
