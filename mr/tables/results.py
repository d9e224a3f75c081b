"""Writing a result as tab-separated text, with a Parquet twin."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq

from mr.columns import Texts
from mr.job import BlockJob
from mr.records import Part, Piece
from mr.tables.tsv import tsv_lines

BATCH_ROWS = 1 << 17  # also a Parquet row group: the least that a look-up reads

Batch = tuple[Mapping[str, pa.Array], Callable[[], Sequence[Texts]]]


def write_result(job: BlockJob, name: str, batches: Iterable[Batch]) -> Part:
    """A Part of kind "result", whose pieces `name`.tsv and `name`.parquet get published.

    A batch is its Parquet columns, and a function that gives its TSV columns. There must be at
    least one batch, which may be empty.
    """
    pieces: dict[str, Piece] = {}
    rows, writer = 0, None
    with (
        job.create(f"{name}.tsv", pieces) as tsv,
        job.create(f"{name}.parquet", pieces) as parquet,
        ThreadPoolExecutor(1) as beside,
    ):
        try:
            for columns, cells in batches:
                text = beside.submit(lambda make: tsv.write(tsv_lines(make())), cells)
                table = pa.Table.from_arrays(list(columns.values()), list(columns))
                writer = writer or _parquet_writer(parquet, table)
                writer.write_table(table)
                rows += len(table)
                text.result()
        finally:
            if writer:
                writer.close()
    return Part("result", name, pieces, {"result_rows": rows})


def _parquet_writer(file: object, table: pa.Table) -> pq.ParquetWriter:
    coded = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
    ranged = table.schema.names[:1]  # rows are in this column's order
    return pq.ParquetWriter(
        file, table.schema, use_dictionary=coded, write_statistics=ranged, store_schema=False
    )
