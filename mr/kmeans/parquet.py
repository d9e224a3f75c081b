"""Points from Parquet: columns of numbers, and columns of lists of numbers such as embeddings."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mr.columns import Array, Texts, take, text_scalar, to_arrow, to_numpy
from mr.kmeans.columns import Columns, Points, choose_columns, reject_faulty
from mr.kmeans.options import PointOptions
from mr.tables.layout import Layout
from mr.tables.numbers import read_numbers
from mr.tables.parquet import Rows, as_lines, as_texts, blocks_as
from mr.tables.texts import Text
from mr.tables.verdicts import Verdicts

_LISTS = pa.ListType, pa.LargeListType, pa.FixedSizeListType


def parquet_chunks(text: Text, options: PointOptions) -> Iterator[tuple[Callable[[], Points], int]]:
    found: list[Columns] = []

    def layout_of(file: pq.ParquetFile) -> Layout:
        found.append(columns := _columns(file, text, options))
        return Layout("parquet", {str(at): at for at in columns.wanted()}, columns.header)

    for block in blocks_as(text, layout_of):
        yield functools.partial(_read, block.content, found[0]), block.size


def _columns(file: pq.ParquetFile, text: Text, options: PointOptions) -> Columns:
    header, types = file.schema_arrow.names, file.schema_arrow.types
    columns = choose_columns(text, header, list(map(_is_numeric, types)), options)
    odd = [at for at in columns.coordinates if not _is_numeric(types[at])]
    odd += [at for at in columns.wanted() if header.count(header[at]) > 1]
    odd += [columns.id] if columns.id is not None and pa.types.is_nested(types[columns.id]) else []
    if odd:
        raise text.fault(f"the column {header[odd[0]]!r}, of {types[odd[0]]}, cannot be used.")
    lengths = {}
    for at in (at for at in columns.coordinates if isinstance(types[at], _LISTS)):
        top = next(file.iter_batches(50, columns=[header[at]], use_threads=False), None)
        lengths[at] = max(int(np.bincount(_lengths(top[0])).argmax()), 1) if top else 1
    return replace(columns, lengths=lengths)


def _is_numeric(kind: pa.DataType) -> bool:
    kind = kind.value_type if isinstance(kind, _LISTS) else kind
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )


def _lengths(lists: pa.Array) -> Array:
    zero = to_arrow(np.zeros(1, np.int64))[0]
    return to_numpy(pc.list_value_length(lists).cast(pa.int64()).fill_null(zero))


def _floats(numbers: pa.Array) -> Array:
    missing = to_arrow(np.full(1, np.nan))[0]
    return to_numpy(numbers.cast(pa.float64(), safe=False).fill_null(missing))


def _read(rows: Rows, columns: Columns) -> Points:
    arrays, count = dict(zip(columns.wanted(), rows.columns, strict=True)), len(rows.columns[0])

    def show(records: Array) -> Texts:
        shown = [take(array, records) for array in rows.columns]
        return as_lines([_flat(array) for array in shown], np.arange(len(records)))

    verdicts, parts = Verdicts([rows.origin], np.array([0, count]), show), []
    for at in columns.coordinates:
        length, numbers, whole = columns.lengths.get(at, 1), arrays[at], np.ones(count, bool)
        if at in columns.lengths:
            whole = _lengths(numbers) == length
            verdicts.reject(~whole, f"a list does not have {length} coordinates")
            numbers = numbers.filter(to_arrow(whole)).flatten()
        parts.append(np.zeros((count, length)))
        parts[-1][whole] = _floats(numbers).reshape(-1, length)
    values = np.hstack(parts) + 0.0
    reject_faulty(verdicts, read_numbers(np.abs(values).max(axis=1), ""), np.arange(count))
    good = verdicts.good()
    ids = None if columns.id is None else as_texts(arrays[columns.id].filter(to_arrow(good)))
    return Points(values[good], ids, columns, verdicts)


def _flat(column: pa.Array) -> pa.Array:
    if not isinstance(column.type, _LISTS):
        return column
    texts = column.cast(pa.large_list(pa.large_string()))
    return pc.binary_join(texts, text_scalar(" "))
