"""Reading a table of any form into columns, and setting its malformed lines aside."""

import importlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mr.columns import Array, Texts, take
from mr.kernels.grouping import gather
from mr.records import Column, ReadOptions, Schema
from mr.tables import json_lines, movies
from mr.tables.cells import Cells, is_empty
from mr.tables.layout import Block, Columns, Layout
from mr.tables.numbers import read_numbers
from mr.tables.texts import Text
from mr.tables.times import read_times
from mr.tables.verdicts import Verdicts

_SHOWN_CHARACTERS = 30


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
class Table:
    columns: dict[str, Coded]  # the good rows; in a text column, values are distinct and in use
    rows: int
    verdicts: Verdicts
    reading: dict[str, Any]  # for the driver: each role's column and a cell of it, and more


def blocks_of(text: Text, schema: Schema, options: ReadOptions) -> Iterator[Block]:
    if text.parquet:
        form = "parquet"
    elif movies.FIRST_MOVIE.match(text.head, text.first_byte):
        form = "movies"
    elif json_lines.FIRST_OBJECT.match(text.head, text.first_byte):
        form = "json_lines"
    else:
        form = "delimited"
    text.require_text()
    return _module(form).blocks(text, schema, options)  # type: ignore[no-any-return]


def _module(form: str) -> Any:
    """Each form's module has `blocks` and `split`."""
    return importlib.import_module(f"mr.tables.{form}")


def read_table(blocks: list[Block], schema: Schema, options: ReadOptions) -> Table:
    """The blocks have equal layouts."""
    layout = blocks[0].layout
    cut: Columns = _module(layout.form).split([block.content for block in blocks], layout, schema)
    raw, verdicts = cut
    columns = {}
    for column in schema.columns:
        if column.role in raw:
            columns[column.role] = _converted(*raw[column.role], column, layout, options, verdicts)

    good = verdicts.good()
    rows = int(np.count_nonzero(good))
    shown = {
        role: [layout.label(role), _cell(*raw[role], int(good.argmax())) if rows else ""]
        for role in columns
    }
    if rows < len(good):
        columns = {role: _only(coded, good) for role, coded in columns.items()}
    for column in schema.columns:
        if column.role not in columns and column.kind in ("number", "count"):
            columns[column.role] = Coded(np.zeros(rows, np.uint32), np.ones(1))
            shown[column.role] = ["", "1"]
    reading = {
        "columns": [[role, *pair] for role, pair in shown.items()],
        "has_rows": rows > 0,
        # Almost any text passes for a table of ids alone, unless a header or a number is checked.
        "checked": bool(layout.header) or "value" in layout.fields,
        "separator": layout.separator,
    }
    return Table(columns, rows, verdicts, reading)


def _converted(
    codes: Array,
    distinct: Texts | Array,
    column: Column,
    layout: Layout,
    options: ReadOptions,
    verdicts: Verdicts,
) -> Coded:
    sample = layout.sample_of(column.role)
    if column.kind == "time":
        cells = read_times(distinct, sample, options.time_format)
    elif column.kind in ("number", "count"):
        counts, continental = column.kind == "count", layout.separator == ";"
        cells = read_numbers(
            distinct, options.decimal, sample, counts=counts, continental=continental
        )
    else:
        cells = Cells(distinct, {"is empty": is_empty(distinct)})
    for reasons, stops_run in ((cells.faults, False), (cells.ambiguities, True)):
        for reason, faulty in reasons.items():
            if faulty.any():
                reason = f"the {column.role} {reason}"
                verdicts.reject(gather(faulty, codes), reason, stops_run=stops_run)
    return Coded(codes, cells.values)


def _cell(codes: Array, distinct: Texts | Array, row: int) -> str:
    cell = distinct[int(codes[row])]
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)[:_SHOWN_CHARACTERS]


def _only(column: Coded, rows: Array) -> Coded:
    codes = column.codes[rows]
    used = np.zeros(len(column.values), bool)
    used[codes] = True
    if used.all():
        return Coded(codes, column.values)
    renumbered = gather(np.cumsum(used, dtype=np.uint32) - np.uint32(1), codes)
    return Coded(renumbered, Coded(np.flatnonzero(used), column.values).decoded())
