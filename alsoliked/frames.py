"""A DataFrame as an input file."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq


def write_frame(frame: pd.DataFrame | pd.Series, stem: Path) -> Path:
    """The same content gives the same bytes, so a second run reuses the first one's steps."""
    named_index = any(name is not None for name in frame.index.names)
    frame = pd.DataFrame(frame)
    if named_index and not set(frame.index.names) & set(frame.columns):  # as after a groupby
        frame = frame.reset_index()
    columns = [_column(values) for _, values in frame.items()]
    path = stem.with_suffix(".parquet")
    pq.write_table(pa.table(columns, names=list(map(str, frame.columns))), path, store_schema=False)
    return path


def _column(values: pd.Series) -> pa.Array:
    """Objects may be of mixed types, as ids often are."""
    return pa.array(values.astype("string") if values.dtype == object else values)
