"""A weighted sample of points that depends on their values and a seed, but not on their order.

Priority sampling (Duffield, Lund and Thorup, 2007): a point of importance q has the priority u / q,
where u in (0, 1] is a hash of its coordinates, and the lowest priorities are kept.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mr.columns import Array
from mr.kernels.jit import kernel

_ODD = np.uint64(0xD1342543DE82EF95)


class Sample(NamedTuple):
    """Distinct points, in the order of their priorities."""

    points: Array
    priorities: Array
    importances: Array
    repeats: Array

    def threshold(self, size: int) -> float:
        """The priority of the first point past `size`, which is kept only to give it."""
        return float(self.priorities[size]) if len(self.priorities) > size else np.inf

    def weighted(self, size: int) -> tuple[Array, Array]:
        """The points, and how many of all points each stands for."""
        chances = np.minimum(self.importances[:size] * self.threshold(size), 1)
        return self.points[:size], self.repeats[:size] / chances


def sample_of(points: Array, importances: Array, salt: int, threshold: float) -> Sample:
    """Those points whose priority is at most `threshold`, not yet merged."""
    hashes = np.full(len(points), salt, np.uint64)
    _hash_points(points.view(np.uint64), hashes)
    priorities = (hashes + 1.0) / 2.0**64 / importances
    low = np.flatnonzero(priorities <= threshold)
    return Sample(points[low], priorities[low], importances[low], np.ones(len(low)))


def merge_samples(samples: Sequence[Sample], size: int) -> Sample:
    points, priorities, importances, repeats = map(np.concatenate, zip(*samples, strict=True))
    _, firsts, codes = np.unique(priorities, return_index=True, return_inverse=True)
    kept = firsts[: size + 1]
    all_repeats = np.bincount(codes, repeats)[: size + 1]
    return Sample(points[kept], priorities[kept], importances[kept], all_repeats)


@kernel
def _hash_points(words: Array, hashes: Array) -> None:
    for axis in range(words.shape[1]):
        for at in range(len(hashes)):
            mixed = hashes[at] ^ words[at, axis]
            for _ in range(2):
                mixed = (mixed ^ (mixed >> np.uint64(32))) * _ODD
            hashes[at] = mixed ^ (mixed >> np.uint64(29))
