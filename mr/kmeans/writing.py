"""Coordinates as text, each in the fewest digits that read back as the same number."""

import numpy as np
import pyarrow as pa

from mr.columns import Array, Texts, text_buffers, texts_from_buffers, to_arrow
from mr.kernels.jit import inlined, kernel

_TAB, _MINUS, _POINT, _ZERO = b"\t-.0"
_PLACES = 7
_SCALE = 10**_PLACES
_LONGEST = 26  # with its tab


def coordinate_cells(points: Array) -> Texts:
    """Each point's coordinates with tabs between them.

    Most came from short decimals, which a kernel writes several times as fast as Arrow's cast.
    """
    values, long = points.ravel(), np.empty(points.size, bool)
    _find_long(values, long)
    long_texts = text_buffers(to_arrow(values[long]).cast(pa.large_string()))
    offsets, data = np.zeros(len(points) + 1, np.int64), np.empty(_LONGEST * len(values), np.uint8)
    _write(values, long, *long_texts, points.shape[1], offsets, data)
    return texts_from_buffers(offsets, data[: offsets[-1]])


@kernel
def _find_long(values: Array, long: Array) -> None:
    """A decimal of at most 15 digits is the only one so short that gives its float."""
    for at in range(len(values)):
        short = (abs(values[at]) < 1e8) & (np.rint(values[at] * _SCALE) / _SCALE == values[at])
        long[at] = not short


@kernel
def _write(
    values: Array, long: Array, ends: Array, texts: Array, width: int, offsets: Array, data: Array
) -> None:
    filled = taken = 0
    for row in range(len(offsets) - 1):
        for at in range(row * width, (row + 1) * width):
            if long[at]:
                for byte in texts[ends[taken] : ends[taken + 1]]:
                    data[filled] = byte
                    filled += 1
                taken += 1
            else:
                filled = _write_short(values[at], data, filled)
            data[filled] = _TAB
            filled += 1
        filled -= 1
        offsets[row + 1] = filled


@inlined
def _write_short(value: float, data: Array, at: int) -> int:
    data[at] = _MINUS
    at += value < 0
    scaled = np.uint64(np.rint(abs(value) * _SCALE))
    whole, fraction = scaled // np.uint64(_SCALE), scaled % np.uint64(_SCALE)
    length, limit = 1, np.uint64(10)
    while whole >= limit:
        length, limit = length + 1, limit * np.uint64(10)
    _write_digits(whole, length, data, at)
    at += length
    if fraction:
        data[at] = _POINT
        _write_digits(fraction, _PLACES, data, at + 1)
        at += 1 + _PLACES
        while data[at - 1] == _ZERO:
            at -= 1
    return at


@inlined
def _write_digits(number: np.uint64, length: int, data: Array, at: int) -> None:
    for place in range(length):
        data[np.uint64(at + length - 1 - place)] = np.uint64(_ZERO) + number % np.uint64(10)
        number //= np.uint64(10)
