"""Publishing an evaluation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mr.columns import texts_of, to_arrow
from mr.evaluation.chart import bar_chart
from mr.evaluation.table import BASELINE, COLUMNS, Row
from mr.job import BlockJob
from mr.records import Part
from mr.tables.results import write_result
from mr.tables.tsv import decimal_cells


def write_evaluation(job: BlockJob, name: str, rows: Sequence[Row], title: str) -> Part:
    """The "result" `name`.tsv, .parquet and .svg, from (measure, metric, value) rows."""
    measures, metrics, numbers = zip(*rows, strict=True)
    labels, values = [texts_of(measures), texts_of(metrics)], np.array(numbers, float)
    columns = dict(zip(COLUMNS, [*labels, to_arrow(values)], strict=True))
    part = write_result(job, name, [(columns, lambda: [*labels, decimal_cells(values, 6)])])
    pieces = dict(part.pieces)
    with job.create(f"{name}.svg", pieces) as file:
        file.write(bar_chart(rows, title, BASELINE).encode())
    return replace(part, pieces=pieces, facts={"rows": [[*row[:2], float(row[2])] for row in rows]})
