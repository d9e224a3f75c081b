"""The base of jobs that pass over all parsed points."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from mr.columns import Array
from mr.job import BlockJob, Result
from mr.records import Manifest, Part, Piece

_BLOCK_VALUES = 1 << 17  # a megabyte, which stays in cache
_RUNS_PER_THREAD = 4


class PointsJob(BlockJob):
    """A piece of "points" has their `coordinates`, one point after another, and maybe `ids`."""

    points: Manifest

    @cached_property
    def parsed(self) -> list[Part]:
        return self.points.of_kind("points")

    @cached_property
    def dimensions(self) -> int:
        return int(self.parsed[0].facts["dimensions"])

    @cached_property
    def count(self) -> int:
        return self.points.counters()["points"]

    def splits(self) -> list[list[int]]:
        return self.shared_out(range(len(self.parsed)))

    def over_blocks(
        self, split: list[int], work: Callable[[Iterator[Array]], Result]
    ) -> list[Result]:
        """`work` on each of a few runs of the split's points, which it gets in blocks."""
        runs = np.array_split(split, min(_RUNS_PER_THREAD * self.resources.threads, len(split)))

        def blocks(run: Array) -> Iterator[Array]:
            for number in run:
                for _, block in self.blocks_of(self.parsed[number], _BLOCK_VALUES):
                    yield block

        return self.in_threads(lambda run: work(blocks(run)), runs)

    def blocks_of(self, part: Part, values: int) -> Iterator[tuple[int, Array]]:
        """The number of a block's first point, and its points, of about so many values."""
        file, count = self.read(part.pieces["points"]), part.counters["points"]
        fitting = self.resources.memory // self.resources.threads // 128
        step = max(min(values, fitting) // self.dimensions, 1)
        for first in range(0, count, step):
            span = first * self.dimensions, min(first + step, count) * self.dimensions
            yield first, file.array("coordinates", *span).reshape(-1, self.dimensions)
        self.advance(count / self.count)

    def write_centres(self, centres: Array) -> dict[str, Piece]:
        return {"centres": self.write("centres", {"coordinates": centres.ravel()})}

    def centres_of(self, part: Part) -> Array:
        return self.read(part.pieces["centres"]).array("coordinates").reshape(-1, self.dimensions)
