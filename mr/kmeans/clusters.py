"""The last pass: every point with its cluster, the centres, and a plot if there are two axes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mr.columns import Array, Texts, to_arrow
from mr.kmeans.nearest import nearest_centres
from mr.kmeans.plot import PLOTTED_POINTS, scatter_plot
from mr.kmeans.points_job import PointsJob
from mr.kmeans.sampling import Sample, merge_samples, sample_of
from mr.kmeans.writing import coordinate_cells
from mr.records import Manifest, Part
from mr.tables.results import Batch, write_result
from mr.tables.tsv import as_cells, integer_cells

_BATCH_VALUES = 1 << 20


class ClustersJob(PointsJob):
    """One map task, as the points are written in the order that they were read in."""

    start: Manifest
    iterations: Manifest
    order: list[str]  # the digests of the source's files

    def splits(self) -> list[list[int]]:
        places = {digest: place for place, digest in enumerate(self.order)}
        return [sorted(range(len(self.parsed)), key=lambda at: places[self.parsed[at].key[1]])]

    @property
    def names(self) -> list[str]:
        named = (part.facts["names"] for part in self.parsed if part.facts["names"])
        return next(named, [f"x{axis + 1}" for axis in range(self.dimensions)])

    def map_split(self, split: list[int]) -> Iterator[Part]:
        start, centres = (self.centres_of(m.part("centres")) for m in (self.start, self.iterations))
        numbers, sizes, inertias = np.arange(len(centres)), np.zeros(len(centres), np.int64), []
        plotted: list[Sample] = []

        def batches() -> Iterator[Batch]:
            for part in (self.parsed[at] for at in split):
                for first, points in self.blocks_of(part, _BATCH_VALUES):
                    labels, distances = nearest_centres(points, centres)
                    sizes[:] += np.bincount(labels, minlength=len(sizes))
                    inertias.append(distances.sum())
                    if self.dimensions == 2:
                        lowest = plotted[0].threshold(PLOTTED_POINTS) if plotted else np.inf
                        plotted.append(sample_of(points, np.ones(len(points)), 1, lowest))
                        plotted[:] = [merge_samples(plotted, PLOTTED_POINTS)]
                    yield self._batch(labels, points, self._ids(part, first, len(points)))

        yield write_result(self, "kmeans_points", batches())
        yield write_result(self, "kmeans_start", [self._batch(numbers, start)])
        result = write_result(self, "kmeans_centres", [self._batch(numbers, centres)])
        pieces = dict(result.pieces)
        if plotted:
            with self.create("kmeans.svg", pieces) as file:
                file.write(scatter_plot(plotted[0].points, centres, sizes, self.names).encode())
        yield replace(result, pieces=pieces)
        extremes = {"smallest": int(sizes.min()), "largest": int(sizes.max())}
        yield Part("clusters", facts={"inertia": float(sum(inertias)), **extremes})

    def _ids(self, part: Part, first: int, count: int) -> Texts | None:
        file = self.read(part.pieces["points"])
        return file.texts("ids", first, first + count) if "ids.data" in file else None

    def _batch(self, labels: Array, points: Array, ids: Texts | None = None) -> Batch:
        names = ["cluster", *self.names, "id"]
        if len(set(names)) < len(names):
            names[1:-1] = [f"{name}_{axis}" for axis, name in enumerate(self.names, 1)]
        last = [] if ids is None else [ids]
        columns = [to_arrow(labels), *map(to_arrow, points.T), *last]
        return (
            dict(zip(names, columns, strict=False)),
            lambda: [integer_cells(labels), coordinate_cells(points), *map(as_cells, last)],
        )
