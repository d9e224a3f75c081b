"""Values as small integers, whose sums are exact and fit six to a 128-bit add."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mr.columns import Array

FIELD_BITS = 21
_HIGHEST_LEVEL = 127


class Grid(NamedTuple):
    """Each value is (origin + level) · step. No measure depends on the step."""

    levels: dict[float, int]
    origin: float

    def terms(self) -> Array:
        """[x, y]: what one common user adds, as the fields (1, x, x²) and (y, y², xy)."""
        x, y = np.indices((max(self.levels.values()) + 1,) * 2)
        words = [(np.ones_like(x), x, x * x), (y, y * y, x * y)]
        return np.stack([a | b << FIELD_BITS | c << 2 * FIELD_BITS for a, b, c in words], axis=-1)

    def capacity(self) -> int:
        """How many users can be added before a field could overflow: no term exceeds level²."""
        return ((1 << FIELD_BITS) - 1) // max(*self.levels.values(), 1) ** 2


def find_grid(values: set[float]) -> Grid | None:
    """None if the values are not whole steps apart, or span too many steps."""
    if len(values) > _HIGHEST_LEVEL + 1:
        return None
    exact = {value: Fraction(value).limit_denominator(10_000) for value in values}
    if any(float(fraction) != value for value, fraction in exact.items()):
        return None
    lowest = min(exact.values())
    unit = math.lcm(*(fraction.denominator for fraction in exact.values()))
    step = Fraction(math.gcd(*(int((v - lowest) * unit) for v in exact.values())) or unit, unit)
    levels = {value: int((fraction - lowest) / step) for value, fraction in exact.items()}
    return Grid(levels, float(lowest / step)) if max(levels.values()) <= _HIGHEST_LEVEL else None
