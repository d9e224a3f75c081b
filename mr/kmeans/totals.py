"""What one of Lloyd's iterations adds up, and the centres that follow from it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from mr.columns import Array
from mr.kernels.jit import kernel
from mr.kmeans.nearest import nearest_centres


@dataclass
class Totals:
    """Over some of the points. A coordinate is summed in two parts (Demmel and Nguyen, 2013): the
    high parts add up exactly, and the low ones nearly, so the order of points hardly matters.
    """

    sums: Array  # [cluster, high or low, dimension]
    sizes: Array
    outliers: Array  # [point, (−squared distance, coordinates…, cluster)], the farthest first

    @classmethod
    def empty(cls, centres: Array) -> Totals:
        k, dimensions = centres.shape
        outliers = np.empty((0, dimensions + 2))
        return cls(np.zeros((k, 2, dimensions)), np.zeros(k, np.int64), outliers)

    def add_points(self, points: Array, centres: Array, splitter: float) -> None:
        labels, distances = nearest_centres(points, centres)
        _add(points, labels, splitter, self.sums, self.sizes)
        if wanted := min(self._empty_clusters(), len(labels)):
            far = distances >= np.partition(distances, -wanted)[-wanted]
            far &= distances > 0
            self._keep_farthest(np.column_stack([-distances[far], points[far], labels[far]]))

    def add(self, other: Totals) -> Totals:
        self.sums += other.sums
        self.sizes += other.sizes
        self._keep_farthest(other.outliers)
        return self

    def next_centres(self, centres: Array) -> Array:
        """The means. As in scikit-learn, an empty cluster takes a point far from its centre."""
        sums, sizes = self.sums.sum(axis=1), self.sizes.copy()
        for cluster, outlier in zip(np.flatnonzero(sizes == 0), self.outliers, strict=False):
            point, before = outlier[1:-1], int(outlier[-1])
            sums[before], sizes[before] = sums[before] - point, sizes[before] - 1
            sums[cluster], sizes[cluster] = point, 1
        return np.where(sizes[:, None] > 0, sums / np.maximum(sizes, 1)[:, None], centres)

    def _empty_clusters(self) -> int:
        return int(np.count_nonzero(self.sizes == 0))

    def _keep_farthest(self, outliers: Array) -> None:
        """No more clusters can end up empty than are empty so far."""
        both = np.concatenate([self.outliers, outliers])
        self.outliers = both[np.lexsort(both.T[::-1])[: self._empty_clusters()]]


def splitter_for(largest: float, count: int) -> float:
    """An s such that `count` values of (x + s) − s add up without rounding."""
    return math.ldexp(1.5, math.frexp(largest * count)[1] + 1)


@kernel
def _add(points: Array, labels: Array, splitter: float, sums: Array, sizes: Array) -> None:
    for at in range(len(labels)):
        cluster = np.uint64(labels[at])
        sizes[cluster] += 1
        for axis in range(points.shape[1]):
            high = (points[at, axis] + splitter) - splitter
            sums[cluster, 0, axis] += high
            sums[cluster, 1, axis] += points[at, axis] - high
