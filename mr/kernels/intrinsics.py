"""Machine operations that Numba has no syntax for. LLVM maps them to x86 and Arm alike."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_TWO_WORDS = ir.VectorType(_I64, 2)

Emit = Callable[..., Any]


def _on_elements(returns: Any, arrays: int = 1) -> Callable[[Emit], Callable[..., Any]]:
    """Make a kernel function of (array, index) pairs from `emit(builder, *addresses)`."""

    def wrap(emit: Emit) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            addresses = []
            for at in range(0, len(values), 2):
                array = context.make_array(signature.args[at])(context, builder, values[at])
                index = context.cast(builder, values[at + 1], signature.args[at + 1], types.intp)
                addresses.append(builder.gep(array.data, [index]))
            result = emit(builder, *addresses)
            return context.get_dummy_value() if returns is types.void else result

        def one(typing: Any, array: Any, index: Any) -> Any:
            return returns(array, index), generate

        def two(typing: Any, array: Any, index: Any, other: Any, other_index: Any) -> Any:
            return returns(array, index, other, other_index), generate

        return cast(Callable[..., Any], intrinsic(one if arrays == 1 else two))

    return wrap


def _load(builder: Any, address: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(address, kind.as_pointer()), align=1)


@_on_elements(types.uint64)
def load_word(builder: Any, address: Any) -> Any:
    """load_word(array, i): the 8 bytes that start at element i."""
    return _load(builder, address, _I64)


@_on_elements(types.void, arrays=2)
def copy_word(builder: Any, target: Any, source: Any) -> None:
    """copy_word(a, i, b, j): the 8 bytes that start at b[j] go to a[i]."""
    word = _load(builder, source, _I64)
    builder.store(word, builder.bitcast(target, _I64.as_pointer()), align=1)


@_on_elements(types.void, arrays=2)
def add_two_words(builder: Any, target: Any, source: Any) -> None:
    """add_two_words(a, i, b, j): a.flat[i : i + 2] += b.flat[j : j + 2] as one 128-bit add."""
    total = builder.add(_load(builder, target, _TWO_WORDS), _load(builder, source, _TWO_WORDS))
    builder.store(total, builder.bitcast(target, _TWO_WORDS.as_pointer()), align=1)


def emit_prefetch(builder: Any, address: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), _I32(0), _I32(3), _I32(1)])


# prefetch(array, i): start loading element i's cache line. Any index is safe.
prefetch = _on_elements(types.void)(emit_prefetch)


def _per_cache_line(typing: Any, array: Any) -> Any:
    return types.int64(array), lambda *_: _I64(512 // array.dtype.bitwidth)


# per_cache_line(array): how many of its elements fill 64 bytes, as a constant.
per_cache_line = cast(Callable[..., int], intrinsic(_per_cache_line))


def _add_floats(typing: Any, array: Any, index: Any, terms: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.gep(data, [context.cast(builder, values[1], index, types.intp)])
        kind = ir.VectorType(ir.DoubleType(), len(terms))
        vector = kind(None)
        for lane, value in enumerate(cgutils.unpack_tuple(builder, values[2])):
            term = context.cast(builder, value, terms[lane], types.float64)
            vector = builder.insert_element(vector, term, _I32(lane))
        total = builder.fadd(_load(builder, address, kind), vector)
        builder.store(total, builder.bitcast(address, kind.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.void(array, index, terms), generate


# add_floats(a, i, terms): a.flat[i : i + len(terms)] += terms as one vector add.
add_floats = cast(Callable[..., None], intrinsic(_add_floats))
