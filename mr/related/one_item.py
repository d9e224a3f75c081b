"""One item against all others, for explanations: its sums by NumPy, its scores by scores.py."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mr.columns import Array, offsets_of
from mr.kernels.interpreted import interpreted
from mr.kernels.jit import kernel
from mr.related.measures import COSINE, Measure
from mr.related.scores import Scoring, Sums, correlation, pair_scores

Partition = tuple[Array, Array, Array]  # offsets, items and values, as in Postings

_WORTH_COMPILING = 30_000  # pairs
_N, _X, _Y, _XX, _YY, _XY, _X0, _Y0 = range(8)


class Row(NamedTuple):
    item: int
    cells: Array  # [field of Sums, other item]
    squares: Array  # by item, for a cosine

    @property
    def common(self) -> Array:
        return self.cells[_N].astype(np.int64)  # type: ignore[no-any-return]

    def sums(self, other: int) -> Sums:
        n, *rest = self.cells[:, other].tolist()
        return Sums(int(n), *rest)

    def scores(self, scoring: Scoring, others: Array) -> Array:
        """Theirs in this item's list."""
        scores = np.empty(len(others))
        score = _score if len(others) > _WORTH_COMPILING else interpreted(_score)
        with np.errstate(all="ignore"):
            score(scoring, self.item, others, self.cells, scores)
        return scores


def row_of(
    item: int, item_count: int, partitions: Iterable[Partition], measure: Measure, on_grid: bool
) -> Row:
    """Only the sums that the measure reads. Those of values off a grid start from a pair's own."""
    cells, squares = np.zeros((len(Sums._fields), item_count)), np.zeros(item_count)
    for offsets, items, values in partitions:
        own = np.flatnonzero(items == item)
        users = np.searchsorted(offsets, own, side="right") - 1
        starts = offsets[users].astype(np.int64)
        sizes = offsets[users + 1] - starts
        entries = np.arange(sizes.sum()) + np.repeat(starts - offsets_of(sizes)[:-1], sizes)
        others, terms = items[entries].astype(np.intp), {}
        if measure.uses_values:
            x, y = np.repeat(values[own], sizes), values[entries]
            if measure.needs_variance and not on_grid:
                new = cells[_N, others] == 0
                cells[_X0, others[new]], cells[_Y0, others[new]] = x[new], y[new]
                x, y = x - cells[_X0, others], y - cells[_Y0, others]
            terms = {_XY: x * y}
            if measure.needs_variance:
                terms |= {_X: x, _Y: y, _XX: x * x, _YY: y * y}
        for field, term in (terms | {_N: None}).items():
            cells[field] += np.bincount(others, term, item_count)
        if measure.code == COSINE:
            squares += np.bincount(items, values * values, item_count)
    cells[:, item] = 0
    return Row(item, cells, squares)


def signed_correlation(sums: Sums) -> float | None:
    """None if either item is constant. The kernel's own stops at 0, so it is asked both ways."""
    positive = interpreted(correlation)
    itself = [sums._replace(y=sums.x, yy=sums.xx, xy=sums.xx)]
    itself.append(sums._replace(x=sums.y, xx=sums.yy, xy=sums.yy))
    if not all(map(positive, itself)):
        return None
    return positive(sums) - positive(sums._replace(y=-sums.y, xy=-sums.xy))


@kernel
def _score(scoring: Scoring, item: int, others: Array, cells: Array, scores: Array) -> None:
    for at in range(len(others)):
        c = cells[:, others[at]]
        sums = Sums(int(c[_N]), c[_X], c[_Y], c[_XX], c[_YY], c[_XY], c[_X0], c[_Y0])
        scores[at] = pair_scores(scoring, item, others[at], sums, 0.0)[0]
