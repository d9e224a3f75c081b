"""The start: k-means++ on a sample, in two rounds so that small, far groups are not missed."""

import random
from collections.abc import Iterator

import numpy as np

from mr.columns import Array
from mr.errors import UsageError
from mr.kmeans.nearest import nearest_centres
from mr.kmeans.plus_plus import plus_plus
from mr.kmeans.points_job import PointsJob
from mr.kmeans.sampling import Sample, merge_samples, sample_of
from mr.records import Manifest, Part, Piece

_SAMPLE_POINTS, _SAMPLE_VALUES, _POINTS_PER_CLUSTER = 1 << 14, 1 << 19, 8


class DrawCentresJob(PointsJob):
    """map     points -> ("sample", those of them with the lowest priorities)
    reduce  the lowest of all -> k "centres" drawn from them

    The first round samples evenly. The second favours points far from the first's centres
    (Bachem, Lucic and Krause, 2018), and weighs them back. A small input is its own sample.
    """

    k: int
    seed: str
    rough: Manifest | None

    @property
    def size(self) -> int:
        usual = min(_SAMPLE_POINTS, _SAMPLE_VALUES // self.dimensions)
        return max(usual, _POINTS_PER_CLUSTER * self.k)

    def splits(self) -> list[list[int]]:
        self._require_enough(self.count)
        return super().splits()

    def map_split(self, split: list[int]) -> Iterator[tuple[str, Piece]]:
        rough = self.rough and self.rough.part("centres")
        centres = self.centres_of(rough) if rough else np.empty(0)
        salt = random.Random(f"{self.seed} {bool(rough)}").getrandbits(64)

        def sample(blocks: Iterator[Array]) -> Sample:
            found, threshold = [], np.inf
            for points in blocks:
                importances = np.ones(len(points))
                if rough and rough.facts["spread"]:
                    importances += nearest_centres(points, centres)[1] / rough.facts["spread"]
                found.append(sample_of(points, importances, salt, threshold))
                if sum(len(each.points) for each in found) > 2 * self.size:
                    found = [merge_samples(found, self.size)]
                    threshold = found[0].threshold(self.size)
            return merge_samples(found, self.size)

        merged = merge_samples(self.over_blocks(split, sample), self.size)
        yield "sample", self.write("sample", {n: a.ravel() for n, a in merged._asdict().items()})

    def reduce_key(self, key: str, values: list[Piece]) -> Iterator[Part]:
        found: list[Sample] = []
        for piece in values:
            points, *others = map(self.read(piece).array, Sample._fields)
            own = Sample(points.reshape(-1, self.dimensions), *others)
            found = [merge_samples([*found, own], self.size)]
        points, weights = found[0].weighted(self.size)
        self._require_enough(len(points))
        centres, spread = plus_plus(points, weights, self.k, self.seed)
        yield Part("centres", pieces=self.write_centres(centres), facts={"spread": spread})

    def _require_enough(self, points: int) -> None:
        if points < self.k:
            raise UsageError(f"--k is {self.k:,}, and at most {points:,} of the points differ.")
