"""Adding up many users' levels for a strip of columns at once, as vector instructions.

A strip has four bits for each column: the user's level plus one, or 0 if the user has no such item.
The first half of its columns are in the low bits of its bytes, and the others in the high bits.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from mr.kernels.intrinsics import emit_prefetch

STRIP, STRIP_BYTES = 64, 32  # columns, and their room
BATCH, HIGHEST_LEVEL = 255, 14  # a batch's count fits 8 bits, and its sums 16: 255 · 15² < 2^16
STRIPS_AHEAD = 8  # how far ahead a head is fetched

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_BYTES, _HALVES, _WORDS = (ir.VectorType(ir.IntType(bits), STRIP) for bits in (8, 16, 32))
_STORED = ir.VectorType(ir.IntType(8), STRIP_BYTES)


def _emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    *arrays, count, longer, strip, x = values
    totals, strips, firsts = (
        context.make_array(kind)(context, builder, array).data
        for kind, array in zip(signature.args, arrays, strict=False)
    )
    strips = builder.gep(builder.bitcast(strips, _STORED.as_pointer()), [strip])
    n, v, vv = (cgutils.alloca_once_value(builder, k(None)) for k in (_BYTES, _HALVES, _HALVES))
    with cgutils.for_range(builder, count) as user:
        first = builder.zext(builder.load(builder.gep(firsts, [user.index])), _I64)
        address = builder.gep(strips, [first])
        goes_on = builder.icmp_signed("<", user.index, longer)
        ahead = builder.select(goes_on, _I64(STRIPS_AHEAD), _I64(0))
        emit_prefetch(builder, builder.gep(address, [ahead]))
        stored = builder.load(address, align=1)
        low = builder.and_(stored, _STORED([15] * STRIP_BYTES))
        high = builder.lshr(stored, _STORED([4] * STRIP_BYTES))
        levels = builder.shuffle_vector(low, high, _WORDS(list(range(STRIP))))
        present = builder.zext(builder.icmp_unsigned("!=", levels, _BYTES(None)), _BYTES)
        wide = builder.zext(levels, _HALVES)
        for total, term in ((n, present), (v, wide), (vv, builder.mul(wide, wide))):
            builder.store(builder.add(builder.load(total), term), total)

    single = builder.insert_element(_HALVES(None), builder.trunc(x, _HALVES.element), _I32(0))
    x = builder.shuffle_vector(single, single, _WORDS(None))
    n, v, vv = builder.zext(builder.load(n), _HALVES), builder.load(v), builder.load(vv)
    y, nx = builder.sub(v, n), builder.mul(n, x)
    yy = builder.sub(builder.sub(vv, v), y)  # (v − 1)² = v² − v − y
    totals = builder.bitcast(totals, _WORDS.as_pointer())
    for place, term in enumerate([n, nx, builder.mul(nx, x), y, yy, builder.mul(y, x)]):
        total = builder.gep(totals, [_I64(place)])
        grown = builder.add(builder.load(total, align=4), builder.zext(term, _WORDS))
        builder.store(grown, total, align=4)
    return context.get_dummy_value()


def _add_strips(
    typing: Any, totals: Any, strips: Any, firsts: Any, count: Any, longer: Any, strip: Any, x: Any
) -> Any:
    """totals += (n, Σx, Σx², Σy, Σy², Σxy) over strips[firsts[:count] + strip], which share x.

    The first `longer` of those heads go on for STRIPS_AHEAD more.
    """
    return types.void(totals, strips, firsts, *[types.int64] * 4), _emit


add_strips = cast(Callable[..., None], intrinsic(_add_strips))
