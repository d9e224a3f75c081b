"""One of Lloyd's iterations."""

import functools
from collections.abc import Iterator

import numpy as np

from mr.columns import Array
from mr.kmeans.points_job import PointsJob
from mr.kmeans.totals import Totals, splitter_for
from mr.records import Part, Piece


class IterationJob(PointsJob):
    """map     points -> ("totals", the sum and the number of those nearest to each centre)
    reduce  all totals -> the next "centres", and how far any of them moved
    """

    latest: Part

    def map_split(self, split: list[int]) -> Iterator[tuple[str, tuple[int, Piece]]]:
        centres = self.centres_of(self.latest)
        splitter = splitter_for(max(part.facts["largest"] for part in self.parsed), self.count)

        def add_up(blocks: Iterator[Array]) -> Totals:
            totals = Totals.empty(centres)
            for points in blocks:
                totals.add_points(points, centres, splitter)
            return totals

        totals = functools.reduce(Totals.add, self.over_blocks(split, add_up))
        arrays = {name: array.ravel() for name, array in vars(totals).items()}
        yield "totals", (split[0], self.write("totals", arrays))

    def reduce_key(self, key: str, values: list[tuple[int, Piece]]) -> Iterator[Part]:
        centres = self.centres_of(self.latest)
        totals = Totals.empty(centres)
        for _, piece in sorted(values):
            file = self.read(piece)
            arrays = (file.array(n).reshape(-1, *a.shape[1:]) for n, a in vars(totals).items())
            totals.add(Totals(*arrays))
        moved = totals.next_centres(centres)
        yield Part(
            "centres",
            pieces=self.write_centres(moved),
            counters={"iterations": self.latest.counters.get("iterations", 0) + 1},
            facts={"shift": float(np.linalg.norm(moved - centres, axis=1).max())},
        )
