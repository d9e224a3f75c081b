"""Parquet files, shared out among tasks by row group."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mr.columns import Array, Texts, offsets_of, take, text_scalar, texts_from_buffers, to_numpy
from mr.records import ReadOptions, Schema
from mr.tables.cells import recoded, trimmed
from mr.tables.decoding import as_utf8
from mr.tables.layout import SAMPLE_ROWS, Block, Columns, Layout
from mr.tables.lines import Origin
from mr.tables.roles import UnclearColumnsError, find_roles
from mr.tables.texts import Text
from mr.tables.unpacking import reporting_damage, require_plausible_size
from mr.tables.verdicts import Verdicts

_BYTES_PER_ROW = 16  # what a row counts as, beside text
_UUID = r"^(.{8})(.{4})(.{4})(.{4})(.{12})$"
_TICKS = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


class Rows(NamedTuple):
    columns: list[pa.Array]  # in the order of the layout's roles
    origin: Origin


def blocks(text: Text, schema: Schema, options: ReadOptions) -> Iterator[Block]:
    return blocks_as(text, lambda file: _layout(file, text, schema, options))


def blocks_as(text: Text, layout_of: Callable[[pq.ParquetFile], Layout]) -> Iterator[Block]:
    span, origin = text.span, text.origin
    with reporting_damage(origin.file, origin.member):
        file = pq.ParquetFile(text.parquet, buffer_size=1 << 18, pre_buffer=False)
        groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
        sizes = [max(group.total_byte_size, group.num_rows) for group in groups]
        require_plausible_size(origin.file, origin.member, sum(sizes), origin.file.size)
        layout = layout_of(file)
        names = [layout.header[field] for field in layout.fields.values()]
        starts = offsets_of(np.array(sizes, int))[:-1] * (origin.file.size / max(sum(sizes), 1))
        ours = np.flatnonzero((span.start <= starts) & (starts < span.stop)).tolist()
        row_bytes = max(sum(sizes) // max(file.metadata.num_rows, 1), _BYTES_PER_ROW)
        step = max(span.chunk_bytes // row_bytes, 1)
        batches = file.iter_batches(step, ours, names, use_threads=False) if ours else ()
        for number, batch in enumerate(batches):
            place = (*origin.place[:2], number)
            rows = Rows([batch[name] for name in names], replace(origin, place=place))
            yield Block(layout, rows, len(batch) * row_bytes)


def _layout(file: pq.ParquetFile, text: Text, schema: Schema, options: ReadOptions) -> Layout:
    header = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
    header = [name for name in header if not name.startswith("__index_level_")]  # from pandas
    if not header or len(set(header)) < len(header):
        raise text.fault("it needs columns of plain values, each with a name of its own.")
    top = next(file.iter_batches(SAMPLE_ROWS, columns=header, use_threads=False), None)
    cells = [as_texts(top[name]).to_pylist() for name in header] if top else []
    rows = [list(row) for row in zip(*cells, strict=True)]
    try:
        fields = find_roles(header, rows, len(header), schema, options)
    except UnclearColumnsError as error:
        raise text.fault(str(error)) from None
    return Layout("parquet", fields, header, sample=rows)


def split(chunks: list[Rows], layout: Layout, schema: Schema) -> Columns:
    kinds = {column.role: column.kind for column in schema.columns}
    columns, whole = {}, []
    for at, role in enumerate(layout.fields):
        parts = [chunk.columns[at] for chunk in chunks]
        if len({part.type for part in parts}) > 1 or (parts[1:] and _is_coded(parts[0])):
            parts = [as_texts(part) for part in parts]
        whole.append(pa.concat_arrays(parts) if parts[1:] else parts[0])
        columns[role] = _coded(whole[-1], kinds[role])

    firsts = offsets_of(np.array([len(chunk.columns[0]) for chunk in chunks]))
    origins = [chunk.origin for chunk in chunks]
    return Columns(columns, Verdicts(origins, firsts, lambda rows: as_lines(whole, rows)))


def as_lines(columns: list[pa.Array], rows: Array) -> Texts:
    cells = [as_texts(take(column, rows)) for column in columns]
    line = pc.binary_join_element_wise(*cells, text_scalar("\t"))
    return pc.replace_substring_regex(line, r"\r\n|\r|\n", r"\\n")


def _is_coded(column: pa.Array) -> bool:
    return bool(pa.types.is_dictionary(column.type))


def _coded(column: pa.Array, kind: str) -> tuple[Array, Texts | Array]:
    if _is_coded(column):
        column = column.dictionary_decode()
    if isinstance(column, pa.ExtensionArray) or column.type in (pa.null(), pa.float16()):
        column = as_texts(column)
    coded = column.dictionary_encode(null_encoding="encode")
    codes, distinct = to_numpy(coded.indices).view(np.uint32), coded.dictionary
    if kind in ("id", "text") or distinct.null_count:
        return recoded(codes, distinct, as_texts(distinct))
    if kind == "time" and pa.types.is_timestamp(distinct.type):
        return codes, to_numpy(distinct.view(pa.int64())) / _TICKS[distinct.type.unit]
    if pa.types.is_integer(distinct.type) or distinct.type == pa.float64():
        return codes, to_numpy(distinct).astype(np.float64)
    return codes, as_texts(distinct)  # a float32 0.1 is the 0.1 of a text file


def as_texts(column: pa.Array) -> Texts:
    """As a text file would have it, with null as an empty text."""
    if _is_coded(column):
        column = column.dictionary_decode()
    if isinstance(column, pa.ExtensionArray):
        column = column.storage
    if pa.types.is_boolean(column.type):
        column = column.cast(pa.uint8())
    if pa.types.is_fixed_size_binary(column.type):  # such as a UUID
        digits = np.frombuffer(column.buffers()[1].hex(), np.uint8)
        offsets = (column.offset + np.arange(len(column) + 1)) * 2 * column.type.byte_width
        digits = pc.ascii_lower(texts_from_buffers(offsets, digits))
        digits = pc.replace_substring_regex(digits, _UUID, r"\1-\2-\3-\4-\5")
        column = pc.if_else(column.is_valid(), digits, text_scalar(""))
    texts = column.cast(options=pc.CastOptions(pa.large_string(), allow_invalid_utf8=True))
    return trimmed(as_utf8(pc.coalesce(texts, text_scalar(""))))
