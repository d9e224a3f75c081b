"""The kernel that finds each point's nearest centre."""

import numpy as np

from mr.columns import Array
from mr.kernels.jit import inlined, kernel

_TILE_VALUES = 3072  # they stay in the nearest cache while all centres pass


def nearest_centres(points: Array, centres: Array) -> tuple[Array, Array]:
    """Each point's cluster, the lowest of any that tie, and its squared distance from it.

    Differences are squared as they are. |x|² − 2x·c + |c|² would lose points far from the origin.
    """
    count, dimensions = points.shape
    labels, distances = np.empty(count, np.int64), np.empty(count)
    width = 32 * min(max(_TILE_VALUES // 32 // dimensions, 4), 8)
    tile = np.empty((dimensions + 5, width + 8))  # rows that do not all fall in one cache set
    _assign(points, np.ascontiguousarray(centres), width, tile, labels, distances)
    return labels, distances


@kernel
def _assign(
    points: Array, centres: Array, width: int, tile: Array, labels: Array, distances: Array
) -> None:
    """A tile holds points as [dimension, point], so that the loops over them vectorise.

    Its last rows are for the nearest centre so far. They take turns, since an update in place
    compiles to a masked store, which is slow with AVX2.
    """
    for start in range(0, len(points), width):
        some = points[start : start + width]
        for at in range(len(some)):
            for axis in range(some.shape[1]):
                tile[axis, at] = some[at, axis]
        squares, best, label = tile[-1][: len(some)], tile[-2], tile[-3]
        next_best, next_label = tile[-4], tile[-5]
        for at in range(len(some)):
            best[at], label[at] = np.inf, 0.0
        for cluster in range(len(centres)):
            _measure(tile, centres[cluster], squares)
            for at in range(len(squares)):
                square, least, own = squares[at], best[at], label[at]
                next_label[at] = float(cluster) if square < least else own
                next_best[at] = min(square, least)
            best, next_best, label, next_label = next_best, best, next_label, label
        for at in range(len(some)):
            labels[np.uint64(start + at)], distances[np.uint64(start + at)] = label[at], best[at]


@inlined
def _measure(tile: Array, centre: Array, squares: Array) -> None:
    """Four dimensions a pass, since storing a sum takes longer than adding to it."""
    for at in range(len(squares)):
        squares[at] = 0.0
    fours = len(centre) & ~3
    for axis in range(0, fours, 4):
        w, x, y, z = tile[axis], tile[axis + 1], tile[axis + 2], tile[axis + 3]
        a, b, c, d = centre[axis], centre[axis + 1], centre[axis + 2], centre[axis + 3]
        for at in range(len(squares)):
            squares[at] += (w[at] - a) ** 2 + (x[at] - b) ** 2 + (y[at] - c) ** 2 + (z[at] - d) ** 2
    for axis in range(fours, len(centre)):
        w, a = tile[axis], centre[axis]
        for at in range(len(squares)):
            squares[at] += (w[at] - a) ** 2
