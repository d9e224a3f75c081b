"""Values with few decimals as 16-bit whole numbers, a quarter of the bytes for the kernel to read.

No measure depends on the unit of the values.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mr.columns import Array

WHOLE = np.int16
_MOST_DECIMALS = 4
_LARGEST = np.iinfo(WHOLE).max


def decimal_facts(values: Array) -> dict[str, Any]:
    """The fewest `decimals` that spell all the values and the `largest` size, if both are small."""
    largest = float(max(values.max(initial=0), -values.min(initial=0)))
    for decimals in range(_MOST_DECIMALS + 1 if largest <= _LARGEST else 0):
        scale = 10.0**decimals
        if all((np.rint(some * scale) / scale == some).all() for some in (values[:4096], values)):
            return {"decimals": decimals, "largest": largest}
    return {}


def whole_scale(partitions: Sequence[dict[str, Any]]) -> float | None:
    """From all partitions' facts, what turns each value into a WHOLE, if anything does."""
    if not all("decimals" in facts for facts in partitions):
        return None
    scale: float = 10.0 ** max(facts["decimals"] for facts in partitions)
    largest = max(facts["largest"] for facts in partitions)
    return scale if round(largest * scale) <= _LARGEST else None
