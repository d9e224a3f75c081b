"""Moving columns between NumPy and Arrow without copies.

pyarrow's own conversions (`pa.array`, `pa.scalar`, `to_numpy`, a Python value given to a compute
function) import pandas, which costs a small run a fifth of its time.
"""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Texts: TypeAlias = pa.LargeStringArray


def to_arrow(values: Array) -> pa.Array:
    if values.dtype == np.bool_:
        bits = pa.py_buffer(np.packbits(values, bitorder="little"))
        return pa.Array.from_buffers(pa.bool_(), len(values), [None, bits])
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def to_numpy(values: pa.Array) -> Array:
    """A view of numbers or flags that has no nulls."""
    if values.type == pa.bool_():
        return to_numpy(values.cast(pa.uint8())).view(np.bool_)
    kind = "f" if pa.types.is_floating(values.type) else str(values.type)[0]
    width = values.type.bit_width // 8
    data = values.buffers()[1] or bytearray()
    return np.frombuffer(data, f"{kind}{width}", len(values), values.offset * width)


def texts_from_buffers(offsets: Array, data: Array) -> Texts:
    """Text i is data[offsets[i] : offsets[i + 1]]. Nothing checks that it is UTF-8."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int64, copy=False)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def text_buffers(texts: Texts) -> tuple[Array, Array]:
    """The inverse of `texts_from_buffers`, with offsets that start at 0."""
    if not len(texts):
        return np.zeros(1, np.int64), np.zeros(0, np.uint8)
    _, offset_buffer, data = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(texts) + 1, texts.offset * 8)
    content = np.frombuffer(data or bytearray(), np.uint8)[offsets[0] : offsets[-1]]
    return offsets - offsets[0], content


def texts_of(strings: Iterable[str]) -> Texts:
    """For a handful of Python strings."""
    encoded = [string.encode(errors="replace") for string in strings]
    data = np.frombuffer(bytearray().join(encoded), np.uint8)
    return texts_from_buffers(offsets_of(np.array([len(text) for text in encoded], int)), data)


def text_scalar(string: str) -> pa.Scalar:
    return texts_of([string])[0]


def join_texts(columns: Sequence[Texts]) -> Texts:
    return pa.concat_arrays(columns) if columns else texts_of([])


def take(values: pa.Array, indices: Array) -> pa.Array:
    return values.take(to_arrow(indices))


def encode(values: pa.Array) -> tuple[Array, pa.Array]:
    """Each value's code, and the distinct values in order of first appearance."""
    encoded = values.dictionary_encode()
    return to_numpy(encoded.indices).view(np.uint32), encoded.dictionary


def offsets_of(sizes: Array) -> Array:
    """0, then the running total."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def inverse(order: Array) -> Array:
    """Where each index stands in the permutation `order`."""
    places = np.empty(len(order), np.uint32)
    places[order] = np.arange(len(order), dtype=np.uint32)
    return places


def narrowed(values: Array) -> Array:
    """The same numbers in the smallest type that holds them all exactly."""
    with np.errstate(invalid="ignore", over="ignore"):
        for dtype in (np.uint8, np.uint16, np.uint32, np.float32):
            narrow = values.astype(dtype)
            if np.array_equal(narrow, values):
                return narrow
    return values
