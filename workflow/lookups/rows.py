"""Reading a Parquet result, whose rows are in the order of its first column."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mr.columns import Texts, texts_of
from mr.errors import RunError
from mr.store import StorePath


def all_rows(path: StorePath) -> pa.Table:
    with _opened(path) as file:
        return file.read()


def row_groups(path: StorePath, columns: Collection[str]) -> Iterator[pa.Table]:
    """With those of `columns` that it has."""
    with _opened(path) as file:
        present = [name for name in file.schema_arrow.names if name in columns]
        for group in range(file.num_row_groups):
            yield file.read_row_group(group, present)


def rows_of(path: StorePath, keys: Collection[str]) -> pa.Table:
    """The rows that start with one of `keys`. Only row groups that can hold one are read."""
    wanted, ordered = texts_of(keys), sorted(keys)
    with _opened(path) as file:
        found = [file.read_row_groups([])]
        for group in range(file.num_row_groups):
            span = file.metadata.row_group(group).column(0).statistics
            if span is not None and span.has_min_max:
                at = bisect_left(ordered, span.min)
                if at == len(ordered) or ordered[at] > span.max:
                    continue
            rows = file.read_row_group(group)
            found.append(rows.filter(pc.is_in(rows.column(0), value_set=wanted)))
    return pa.concat_tables(found)


def whole(column: pa.ChunkedArray) -> pa.Array:
    return pa.concat_arrays(column.chunks) if column.num_chunks else pa.nulls(0, column.type)


def texts(column: pa.ChunkedArray) -> Texts:
    return whole(column.cast(pa.large_string()))


@contextmanager
def _opened(path: StorePath) -> Iterator[pq.ParquetFile]:
    with path.open() as stream:
        try:
            yield pq.ParquetFile(stream)
        except pa.ArrowInvalid:
            raise RunError(f"{path} is damaged. The next run will publish it again.") from None
