"""A DataFrame as an input file. The same content gives the same bytes, so steps are reused."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mr.tables.tsv import tsv_lines
from workflow import WORKFLOWS
from workflow.lookups.rows import texts


def write_frame(frame: pd.DataFrame | pd.Series, workflow: str, stem: Path) -> Path:
    """In the form that the workflow reads: a table, points, or plain lines."""
    levels = [name for name in frame.index.names if name is not None]
    frame, pipeline = pd.DataFrame(frame), WORKFLOWS[workflow].module
    if pipeline in ("also_viewed", "graphs", "text"):
        return _write_lines(frame, stem.with_suffix(".txt"))
    if levels and frame.columns.intersection(levels).empty:  # as after a groupby
        frame = frame.reset_index(levels)
    if pipeline == "kmeans":
        unnamed = not all(isinstance(name, str) for name in frame.columns)
        frame.to_csv(stem.with_suffix(".csv"), header=not unnamed, index=False)
        return stem.with_suffix(".csv")
    return _write_table(frame, stem.with_suffix(".parquet"))


def _write_table(frame: pd.DataFrame, path: Path) -> Path:
    """Objects may be of mixed types, as ids often are."""
    columns = [pa.array(c.astype("string") if c.dtype == object else c) for _, c in frame.items()]
    pq.write_table(pa.table(columns, names=list(map(str, frame.columns))), path, store_schema=False)
    return path


def _write_lines(frame: pd.DataFrame, path: Path) -> Path:
    """A line for each row, with tabs between its cells."""
    cells = frame.convert_dtypes().astype("string").fillna("").replace(r"[\t\r\n]", " ", regex=True)
    table = pa.table([pa.array(column) for _, column in cells.items()], list(map(str, cells)))
    path.write_bytes(tsv_lines([texts(column) for column in table.columns]))
    return path
