"""From spans of text to coordinates. Nearly all differ, so a dictionary of them would not pay."""

import numpy as np

from mr.columns import Array
from mr.kernels.jit import inlined, kernel

_MINUS, _ZERO = b"-0"
_MOST_DIGITS = 15
_POWERS_OF_TEN = 10.0 ** np.arange(_MOST_DIGITS + 1)


def read_plain_decimals(
    text: Array, starts: Array, stops: Array, wanted: Array, point: str
) -> Array:
    """[line, dimension] from spans by [dimension, line]. Lines that are not `wanted` get zeros."""
    values = np.zeros(starts.shape[::-1])
    _read_plain(text, starts, stops, wanted, ord(point), values)
    return values


@kernel
def _read_plain(
    text: Array, starts: Array, stops: Array, wanted: Array, point: int, values: Array
) -> None:
    for line in range(len(values)):
        for axis in range(len(starts) if wanted[line] else 0):
            start, stop = np.int64(starts[axis, line]), np.int64(stops[axis, line])
            values[line, axis] = _plain(text, int(start), int(stop), point)


@inlined
def _plain(text: Array, start: int, stop: int, point: int) -> float:
    """Digits and power of ten are both exact floats, so the quotient is rounded rightly (Clinger,
    1990). NaN for any other text."""
    negative = text[start] == _MINUS
    digits = count = 0
    places = -1
    for at in range(start + negative, min(stop, start + _MOST_DIGITS + 3)):
        digit = int(np.int64(text[np.uint64(at)])) - _ZERO
        if 0 <= digit <= 9:
            digits, count = 10 * digits + digit, count + 1
        elif digit == point - _ZERO and places < 0:
            places = stop - at - 1
        else:
            return np.nan
    if not 0 < count <= _MOST_DIGITS:
        return np.nan
    return float((1 - 2 * negative) * digits / _POWERS_OF_TEN[max(places, 0)])
