"""Points in clouds that overlap, so that k-means has many iterations to do."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

CLOUDS = 50
_VALUES_PER_BLOCK = 2_000_000


def write_points(path: Path, count: int, dimensions: int, seed: int) -> None:
    rng, step = np.random.default_rng(seed), _VALUES_PER_BLOCK // dimensions
    middles = rng.normal(0, 3 / np.sqrt(dimensions), (CLOUDS, dimensions))
    with open(path, "wb") as out:
        for first in range(0, count, step):
            chosen = middles[rng.integers(CLOUDS, size=min(step, count - first))]
            points = (chosen + rng.standard_normal(chosen.shape)).round(6)
            table = pa.table({str(axis): column for axis, column in enumerate(points.T)})
            csv.write_csv(table, out, csv.WriteOptions(include_header=False))
