"""The base of jobs that read files of points."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from mr.columns import Array, Texts
from mr.job import Result
from mr.kernels.spans import copy_spans
from mr.kmeans.coordinates import read_coordinates
from mr.kmeans.layout import Columns, PointLayout, find_point_layout
from mr.kmeans.options import PointOptions
from mr.tables.cells import clean
from mr.tables.fields import BLANK, HASH, find_fields
from mr.tables.line_job import LineJob, Split
from mr.tables.lines import Lines
from mr.tables.texts import Text
from mr.tables.verdicts import Verdicts


class Points(NamedTuple):
    coordinates: Array
    ids: Texts | None
    columns: Columns
    verdicts: Verdicts


class PointReader(LineJob):
    def map_points(
        self, split: Split, options: PointOptions, work: Callable[[Points], Result]
    ) -> list[Result]:
        """`work` on each chunk. Files may differ in layout, so small ones are not joined."""
        layouts: dict[tuple[str, int], PointLayout] = {}

        def chunks(text: Text) -> Iterator[tuple[Lines, PointLayout]]:
            text.require_text()
            if (key := (text.origin.file.digest, text.origin.place[1])) not in layouts:
                layouts[key] = find_point_layout(text, options)
            layout = layouts[key]
            for lines in text.chunks(skipped=layout.bytes_above, lines_above=layout.lines_above):
                yield lines, layout

        def read(batch: list[tuple[Lines, PointLayout]]) -> list[Result]:
            return [work(read_points(each.decoded(), layout, options)) for each, layout in batch]

        batches = self.map_chunks(split, chunks, read, lambda chunk: chunk[0].size)
        return [result for results in batches for result in results]


def read_points(lines: Lines, layout: PointLayout, options: PointOptions) -> Points:
    columns, text = layout.columns, lines.text
    dimensions = len(columns.coordinates)
    wanted = [at for at in dict.fromkeys([*columns.coordinates, columns.id]) if at is not None]
    fields = find_fields(lines, layout.separator, False, wanted)
    verdicts = Verdicts.of(lines, fields.bounds)
    verdicts.skip(fields.widths == BLANK)
    verdicts.reject(fields.widths <= max(wanted), f"too few fields: expected {columns.width}")
    verdicts.reject(fields.widths > columns.width, f"too many fields: expected {columns.width}")

    spans = fields.starts[:dimensions], fields.stops[:dimensions]
    values, others, cells = read_coordinates(text, *spans, verdicts.good(), options.decimal)
    for reason, faulty in (cells.faults | cells.ambiguities).items():
        rejected = np.zeros(len(values), bool)
        rejected[others[faulty] // dimensions] = True
        verdicts.reject(rejected, f"a coordinate {reason}", stops_run=reason in cells.ambiguities)
    verdicts.excuse(lambda at: text[fields.bounds[at]] == HASH)

    good, ids = verdicts.good(), None
    if columns.id is not None:
        at = wanted.index(columns.id)
        ids = clean(
            copy_spans(text, fields.starts[at][good], fields.stops[at][good]), layout.quoted
        )
    return Points(values if good.all() else values[good], ids, columns, verdicts)
