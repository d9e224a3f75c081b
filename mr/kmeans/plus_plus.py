"""Greedy k-means++ (Arthur and Vassilvitskii, 2007) on weighted points."""

import math
import random

import numpy as np

from mr.columns import Array
from mr.kmeans.nearest import nearest_centres


def plus_plus(points: Array, weights: Array, k: int, seed: str) -> tuple[Array, float]:
    """k of the distinct points, and the mean squared distance from the nearest of them.

    Each is the best of 2 + ln k draws, with chances in proportion to weight · distance².
    """
    rng = random.Random(seed)  # its random() is the same in every Python release
    chosen: list[int] = []
    distances = np.full(len(weights), np.inf)
    for _ in range(k):
        chances = np.cumsum(weights * distances if chosen else weights)
        draws = [(1 - rng.random()) * chances[-1] for _ in range(2 + int(math.log(k)))]
        trials = {
            at: np.minimum(distances, nearest_centres(points, points[[at]])[1])
            for at in np.searchsorted(chances, draws if chosen else draws[:1]).tolist()
        }
        costs = {at: np.sum(weights * trial) for at, trial in trials.items()}
        chosen.append(min(costs, key=costs.__getitem__))
        distances = trials[chosen[-1]]
    return points[chosen], float(np.average(distances, weights=weights))
