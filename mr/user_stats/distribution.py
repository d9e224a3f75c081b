"""A distribution as its distinct values and how often each occurs: exact, and easy to merge."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mr.columns import Array, offsets_of

_MOST_BINS = 20
_LONG_TAIL = 20  # the largest value is over this many times the median


class Distribution(NamedTuple):
    values: Array  # rising
    counts: Array

    def percentiles(self, percents: Iterable[int]) -> Array:
        """By nearest rank: the least value that so many percent do not exceed."""
        reached = np.cumsum(self.counts)
        ranks = [-(-percent * int(reached[-1]) // 100) for percent in percents]
        return self.values[np.searchsorted(reached, ranks)]

    def histogram(self, *, whole: bool) -> tuple[Array, Array]:
        """Edges, and the count of edges[i] ≤ value < edges[i + 1]. `whole` keeps edges whole."""
        least, median, most = self.percentiles([0, 50, 100]).tolist()
        if least >= 0 and most > _LONG_TAIL * median > 0:
            first_above_zero = self.values[np.searchsorted(self.values, 0, "right")]
            edges = np.array([0.0, *_round_numbers(first_above_zero, most)])
        else:
            narrowest = max((most - least) / _MOST_BINS, 1 if whole else 0.01, abs(most) * 1e-12)
            step = next(n for n in _round_numbers(narrowest, narrowest) if n >= narrowest)
            steps = np.arange(math.floor(least / step) - 1, math.floor(most / step) + 3)
            edges = np.round(steps * step, 2)
        first, last = np.searchsorted(edges, [least, most], "right")
        edges = edges[first - 1 : last + 1]
        return edges, np.diff(offsets_of(self.counts)[np.searchsorted(self.values, edges)])


def distribution_of(values: Array) -> Distribution:
    return Distribution(*np.unique(values, return_counts=True))


def combined(distributions: Iterable[Distribution]) -> Distribution:
    values, counts = map(np.concatenate, zip(*distributions, strict=True))
    distinct, codes = np.unique(values, return_inverse=True)
    return Distribution(distinct, np.bincount(codes, counts).astype(np.int64))


def _round_numbers(least: float, most: float) -> list[float]:
    """… 0.5, 1, 2, 5, 10 …, from `least` or below to beyond `most`."""
    powers = range(math.floor(math.log10(least)) - 1, math.floor(math.log10(most)) + 2)
    return [float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5)]
