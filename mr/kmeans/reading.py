"""The base of jobs that read files of points."""

import functools
from collections.abc import Callable, Iterator

from mr.job import Result
from mr.kmeans.columns import Points
from mr.kmeans.delimited import read_points
from mr.kmeans.layout import PointLayout, find_point_layout
from mr.kmeans.options import PointOptions
from mr.kmeans.parquet import parquet_chunks
from mr.tables.cuts import Cuts, QuotedCuts
from mr.tables.line_job import LineJob, Split
from mr.tables.texts import Text

Chunk = tuple[Callable[[], Points], int]  # how to read it, and its size


class PointReader(LineJob):
    def map_points(
        self, split: Split, options: PointOptions, work: Callable[[Points], Result]
    ) -> list[Result]:
        """`work` on each chunk. Files may differ in layout, so small ones are not joined."""
        layouts: dict[tuple[str, int], PointLayout] = {}

        def chunks(text: Text) -> Iterator[Chunk]:
            if text.parquet:
                yield from parquet_chunks(text, options)
                return
            text.require_text()
            if (key := (text.origin.file.digest, text.origin.place[1])) not in layouts:
                layouts[key] = find_point_layout(text, options)
            layout, above = layouts[key], layouts[key].above
            cuts = QuotedCuts(layout.separator) if layout.quoted else Cuts()
            for lines in text.chunks(cuts, sum(map(len, above)), lines_above=len(above)):
                yield functools.partial(read_points, lines, layout), lines.size

        def read(batch: list[Chunk]) -> list[Result]:
            return [work(points()) for points, _ in batch]

        batches = self.map_chunks(split, chunks, read, lambda chunk: chunk[1])
        return [result for results in batches for result in results]
