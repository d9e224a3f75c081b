"""Reading a range of a delimited file into columns, and setting its malformed lines aside."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mr.columns import Array, Texts, encode, take, texts_of
from mr.kernels.grouping import gather
from mr.kernels.spans import copy_spans, number_spans
from mr.records import Column, ReadOptions, Schema, SourceFile
from mr.tables.cells import Cells, clean, is_empty, read_numbers
from mr.tables.fields import BLANK, HASH, Fields, find_fields
from mr.tables.layout import Layout
from mr.tables.ranges import read_lines
from mr.tables.times import read_times


@dataclass
class Coded:
    """A column as a code for each row and the value of each code."""

    codes: Array
    values: Array | Texts

    def decoded(self) -> Array | Texts:
        if isinstance(self.values, np.ndarray):
            return gather(self.values, self.codes)
        return take(self.values, self.codes)


@dataclass
class Chunk:
    columns: dict[str, Coded]  # in a text column, values are distinct and all in use
    rows: int
    lines: int
    rejects: dict[str, Array | Texts]  # line (from 0), reason, text, ambiguous


def read_chunk(
    file: SourceFile, start: int, stop: int, schema: Schema, layout: Layout, options: ReadOptions
) -> Chunk:
    text, size = read_lines(file, layout.first_byte, start, stop)
    present = [column for column in schema.columns if column.role in layout.fields]
    wanted = [layout.fields[column.role] for column in present]
    fields = find_fields(text, size, layout.separator, layout.quoted, wanted)

    verdicts = _Verdicts(fields)
    needed = 1 + max(layout.fields[column.role] for column in present if not column.optional)
    verdicts.reject(fields.widths < needed, f"too few fields: expected {needed}")
    if schema.columns[-1].kind != "text" or layout.separator != "\t":
        verdicts.reject(fields.widths > layout.width, f"too many fields: expected {layout.width}")

    columns = {}
    for column, starts, stops in zip(present, fields.starts, fields.stops, strict=True):
        codes, raw = number_spans(text, starts, stops)
        texts, broken = clean(raw, layout.quoted)
        cells = _convert(texts, column, layout, options)
        for reason, faulty in ({"is not UTF-8 text": broken} | cells.faults).items():
            if faulty.any():
                verdicts.reject(gather(faulty, codes), f"the {column.role} {reason}")
        for reason, faulty in cells.ambiguities.items():
            if faulty.any():
                verdicts.reject(
                    gather(faulty, codes), f"the {column.role} {reason}", stops_run=True
                )
        columns[column.role] = Coded(codes, cells.values)
        if texts is not raw and cells.values is texts:  # "a" and a are now one id
            merged, distinct = encode(texts)
            columns[column.role] = Coded(gather(merged, codes), distinct)

    good = verdicts.good()
    if not good.all():
        columns = {role: _only(coded, good) for role, coded in columns.items()}
    return Chunk(columns, int(np.count_nonzero(good)), len(good), verdicts.rejects(text))


def _convert(texts: Texts, column: Column, layout: Layout, options: ReadOptions) -> Cells:
    if column.kind in ("number", "count"):
        return read_numbers(texts, options.decimal, negative=column.kind == "number")
    if column.kind == "time":
        field = layout.fields[column.role]
        sample = [row[field] for row in layout.sample if field < len(row)]
        return read_times(texts, sample, options.time_format)
    return Cells(texts, {"is empty": is_empty(texts)})


def _only(column: Coded, rows: Array) -> Coded:
    codes = column.codes[rows]
    used = np.zeros(len(column.values), bool)
    used[codes] = True
    renumbered = gather(np.cumsum(used, dtype=np.uint32) - np.uint32(1), codes)
    return Coded(renumbered, Coded(np.flatnonzero(used), column.values).decoded())


class _Verdicts:
    """The first fault found in each line."""

    def __init__(self, fields: Fields) -> None:
        self._fields = fields
        self._reasons, self._stops_run = ["good", "blank"], [False, False]
        self._verdicts = (fields.widths == BLANK).astype(np.uint8)

    def reject(self, lines: Array, reason: str, stops_run: bool = False) -> None:
        self._verdicts[lines & self.good()] = len(self._reasons)
        self._reasons.append(reason)
        self._stops_run.append(stops_run)

    def good(self) -> Array:
        return self._verdicts == 0  # type: ignore[no-any-return]

    def rejects(self, text: Array) -> dict[str, Array | Texts]:
        bounds = self._fields.lines
        lines = np.flatnonzero(self._verdicts > 1)
        lines = lines[text[bounds[lines]] != HASH]  # "#x" is a comment unless it is a good row
        raw = copy_spans(text, bounds[lines], bounds[lines + 1]).view(pa.large_binary())
        return {
            "line": lines,
            "reason": take(texts_of(self._reasons), self._verdicts[lines]),
            "text": pc.replace_substring_regex(raw, r"[\r\n]+$", "").view(pa.large_string()),
            "ambiguous": np.array(self._stops_run)[self._verdicts[lines]],
        }
