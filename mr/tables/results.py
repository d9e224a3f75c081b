"""Writing a result as tab-separated text, with a Parquet twin."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pyarrow as pa
import pyarrow.parquet as pq

from mr.columns import Texts
from mr.job import BlockJob
from mr.records import Part, Piece
from mr.tables.tsv import tsv_lines

BATCH_ROWS = 1 << 17  # also a Parquet row group: the least that a look-up reads
_VALUES_AT_ONCE = 1 << 13

Batch = tuple[Mapping[str, pa.Array], Callable[[], Sequence[Texts]]]


def write_result(job: BlockJob, name: str, batches: Iterable[Batch]) -> Part:
    """A Part of kind "result", whose pieces `name`.tsv and `name`.parquet get published.

    A batch is its Parquet columns, and a function that gives its TSV columns. There must be at
    least one batch, which may be empty.
    """
    pieces: dict[str, Piece] = {}
    rows, writer, writing = 0, None, None
    with (
        job.create(f"{name}.tsv", pieces) as tsv,
        job.create(f"{name}.parquet", pieces) as parquet,
        ExitStack() as closing,
        ThreadPoolExecutor(1) as beside,
    ):
        for columns, cells in batches:
            table = pa.Table.from_arrays(list(columns.values()), list(columns))
            writer = writer or closing.enter_context(_parquet_writer(parquet, table))
            if writing:
                writing.result()
            writing = beside.submit(writer.write_table, table)  # goes on into the next batch
            tsv.write(tsv_lines(cells()))
            rows += len(table)
        if writing:
            writing.result()
    return Part("result", name, pieces, {"result_rows": rows})


def made_ahead(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Makes each batch while the one before it is written, so they must share no variable."""
    with ThreadPoolExecutor(1) as beside:
        coming = beside.submit(next, batches, None)
        while batch := coming.result():
            coming = beside.submit(next, batches, None)
            yield batch


def _parquet_writer(file: object, table: pa.Table) -> pq.ParquetWriter:
    # Snappy would take longer over a list of short names than all the rest, and gain little.
    lists = [
        f"{field.name}.list.element"
        for field in table.schema
        if field.type == pa.large_list(pa.large_string())
    ]
    coded = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
    paths = [*table.schema.names, *(f"{name}.list.element" for name in table.schema.names)]
    return pq.ParquetWriter(
        file,
        table.schema,
        use_dictionary=coded,
        column_encoding=dict.fromkeys(lists, "DELTA_LENGTH_BYTE_ARRAY"),
        compression={path: "none" if path in lists else "snappy" for path in paths},
        write_statistics=table.schema.names[:1],  # rows are usually in this column's order
        write_batch_size=_VALUES_AT_ONCE,
        store_schema=False,
    )
