"""A published result as a table: its name, its indexes and its rows."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mr.columns import text_scalar, to_arrow
from mr.errors import UsageError
from mr.records import FORMAT_VERSION
from mr.store import StorePath
from tasks.history import TIME_FORMAT
from tasks.published import Published

POSITION = "position"  # a table has no order, so rows get their number in the result
LONGEST_NAME = 63  # PostgreSQL's
_LOOKED_UP = ("item", "user")
_BATCH_ROWS = 1 << 15


@dataclass(frozen=True)
class Table:
    name: str
    workflow: str
    prefix: str
    version: str
    file: StorePath
    schema: pa.Schema  # with POSITION last
    rows: int

    @property
    def indexed(self) -> list[str]:
        """Every result is keyed by its first column."""
        first, *others = self.schema.names
        return [first, *(name for name in others if name in _LOOKED_UP)]

    def batches(self) -> Iterator[pa.RecordBatch]:
        done = 0
        with self.file.open() as file:
            for batch in pq.ParquetFile(file).iter_batches(_BATCH_ROWS):
                positions = to_arrow(np.arange(done + 1, done + len(batch) + 1))
                yield batch.append_column(POSITION, positions).cast(self.schema)
                done += len(batch)

    def ledger_entry(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "workflow": self.workflow,
            "prefix": self.prefix,
            "version": self.version,
            "row_count": self.rows,
            "exported": time.strftime(TIME_FORMAT, time.gmtime()),
            "format": FORMAT_VERSION,
        }


def tables_of(results: Sequence[Published], prefix: str) -> list[Table]:
    if not re.fullmatch(r"([a-z_][a-z0-9_]*)?", prefix):
        raise UsageError(f"--prefix takes lower-case letters, digits and _, not {prefix!r}.")
    return [
        _table(result, file, prefix)
        for result in results
        for file in result.version.results
        if file.endswith(".parquet")
    ]


def _table(result: Published, file: str, prefix: str) -> Table:
    name = prefix + re.sub(r"[^a-z0-9]+", "_", file.removesuffix(".parquet").lower())
    if len(name) > LONGEST_NAME:
        raise UsageError(f"The table name {name} is too long. Choose a shorter --prefix.")
    path = result.result(file)
    with path.open() as content:
        parquet = pq.ParquetFile(content)
        fields = [(field.name, _widest(field.type)) for field in parquet.schema_arrow]
        schema, rows = pa.schema([*fields, (POSITION, pa.int64())]), parquet.metadata.num_rows
    return Table(name, result.workflow, prefix, result.version.id, path, schema, rows)


def _widest(kind: pa.DataType) -> pa.DataType:
    """A database needs to know just text, whole numbers, floats, booleans and lists of those."""
    if pa.types.is_nested(kind):
        return pa.large_list(_widest(kind.value_type))
    if pa.types.is_integer(kind):
        return pa.int64()
    if pa.types.is_floating(kind):
        return pa.float64()
    return kind if pa.types.is_boolean(kind) else pa.large_string()


def lists_as_text(lists: pa.Array, brackets: str, *, escape_controls: bool) -> pa.Array:
    """["a","b"] for JSON, or {"a","b"} for PostgreSQL."""
    values = lists.values.cast(pa.large_string())
    if pa.types.is_large_string(lists.type.value_type):
        values = pc.replace_substring(pc.replace_substring(values, "\\", "\\\\"), '"', '\\"')
        if escape_controls and pc.any(pc.match_substring_regex(values, r"[\x00-\x1f]")).as_py():
            for code in range(0x20):
                values = pc.replace_substring(values, chr(code), f"\\u{code:04x}")
        values = _between('""', values)
    joined = pc.binary_join(pa.LargeListArray.from_arrays(lists.offsets, values), text_scalar(","))
    return _between(brackets, joined)


def _between(marks: str, texts: pa.Array) -> pa.Array:
    opening, closing = map(text_scalar, marks)
    return pc.binary_join_element_wise(opening, texts, closing, text_scalar(""))
