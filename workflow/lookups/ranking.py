"""The order of every list."""

import numpy as np

from mr.columns import Array


def best_first(scores: Array, places: Array, common: Array | None = None) -> Array:
    """By score at nine decimals, then by more common users, then by place among the ids."""
    ties = [places] if common is None else [places, -common]
    return np.lexsort((*ties, -np.rint(scores * 1e9)))
