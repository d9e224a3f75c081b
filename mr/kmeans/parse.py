"""The parsing steps: the points, and centres to start from."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mr.columns import Array, Texts
from mr.errors import RunError, UsageError
from mr.kmeans.columns import Points
from mr.kmeans.options import PointOptions
from mr.kmeans.points_job import PointsJob
from mr.kmeans.reading import PointReader
from mr.records import Part, Source
from mr.tables.line_job import ParseJob, Split


class ParsePointsJob(ParseJob, PointReader):
    """Map only: chunks of files -> "lines" parts, and "points" with their coordinates."""

    point_options: PointOptions

    memory_per_byte = 40  # at worst, a digit and a separator for each coordinate

    def map_split(self, split: Split) -> Iterator[Part]:
        for parts in self.map_points(split, self.point_options, self._store):
            yield from parts

    def _store(self, points: Points) -> list[Part]:
        accounts, values = self.account_for(self.source, points.verdicts), points.coordinates
        if not len(values):
            return accounts
        arrays: dict[str, Array | Texts] = {"coordinates": values.ravel()}
        if points.ids is not None:
            arrays["ids"] = points.ids
        facts = points.columns.facts() | {"largest": float(max(values.max(), -values.min()))}
        pieces = {"points": self.write("points", arrays)}
        return [*accounts, Part("points", accounts[0].key, pieces, {"points": len(values)}, facts)]


class GivenCentresJob(PointReader, PointsJob):
    """One map task: a file of points, such as an earlier kmeans_centres.tsv -> "centres"."""

    start: Source
    k: int | None

    def splits(self) -> list[Any]:
        return [[group for split in self.line_splits(self.start) for group in split]]

    def map_split(self, split: Split) -> Iterator[Part]:
        chunks, url = self.map_points(split, PointOptions(), lambda p: p), self.start.files[0].url
        if len(self.start.files) > 1 or not any(len(chunk.coordinates) for chunk in chunks):
            raise UsageError("--start takes one file, with a centre on each line.")
        above = 1
        for (tally,) in (chunk.verdicts.tallies() for chunk in chunks):
            if tally.rejects:
                line = above + tally.origin.facts.get("lines_above", 0) + tally.rejects["line"][0]
                raise RunError(f"{url}, line {line}: {tally.rejects['reason'][0]}.")
            above += tally.lines
        for chunk in chunks:
            yield from self.account_for(self.start, chunk.verdicts)

        centres = np.concatenate([chunk.coordinates for chunk in chunks])
        count, dimensions = centres.shape
        if dimensions == self.dimensions + 1 and (centres[:, 0] == np.arange(count)).all():
            centres = centres[:, 1:]
        if centres.shape != (self.k or count, self.dimensions):
            raise UsageError(
                f"{url} has {count:,} centres with {dimensions:,} coordinates, and --start needs "
                f"{self.k or count:,} with {self.dimensions:,}."
            )
        yield Part("centres", pieces=self.write_centres(centres))
