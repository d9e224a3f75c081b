"""Tables of text with a separator between the fields."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from mr.columns import Array, Texts, text_scalar, to_numpy
from mr.kernels.spans import copy_spans, keys_of, number_keys, number_spans
from mr.records import ReadOptions, Schema
from mr.tables.cells import clean, recoded
from mr.tables.cuts import Cuts, QuotedCuts
from mr.tables.decoding import decode
from mr.tables.dialect import best_reading
from mr.tables.fields import (
    ANY_LINES,
    BLANK,
    HASH,
    LINES_WITHOUT_SEPARATORS,
    NO_LINES,
    Fields,
    find_fields,
)
from mr.tables.layout import SAMPLE_ROWS, Block, Columns, Layout
from mr.tables.lines import Lines
from mr.tables.roles import UnclearColumnsError
from mr.tables.texts import Text
from mr.tables.verdicts import Verdicts

_LONGEST_TOP = 1000  # lines of title and comments
_TRIED_CELLS = 1 << 14


def blocks(text: Text, schema: Schema, options: ReadOptions) -> Iterator[Block]:
    top = text.first_lines(SAMPLE_ROWS)
    if sum(line[:1] in b"#\r\n" for line in top) > SAMPLE_ROWS // 2:
        top = text.first_lines(_LONGEST_TOP)
    reading = best_reading([decode(line).rstrip("\r\n") for line in top], schema, options)
    try:
        layout, above = reading.layout()
    except UnclearColumnsError as error:
        raise text.fault(str(error), reading.line) from None
    cuts = QuotedCuts(layout.separator) if _joins(layout) else Cuts()
    for lines in text.chunks(cuts, sum(map(len, top[:above])), lines_above=above):
        yield Block(layout, lines, lines.size)


def _joins(layout: Layout) -> int:
    """Where a quote mark may be just a character, it must not swallow the rows after it."""
    if layout.quoted:
        return ANY_LINES
    return LINES_WITHOUT_SEPARATORS if layout.width > 1 and layout.separator != " " else NO_LINES


def split(chunks: list[Lines], layout: Layout, schema: Schema) -> Columns:
    lines = Lines.joined(chunks)
    fields = find_fields(lines, layout.separator, _joins(layout), list(layout.fields.values()))
    verdicts = Verdicts.of(lines, fields.bounds, joined=bool(_joins(layout)) and lines.holds('"'))
    verdicts.skip(fields.widths == BLANK)
    verdicts.excuse(lambda records: lines.text[fields.bounds[records]] == HASH)
    present = [column for column in schema.columns if column.role in layout.fields]
    needed = 1 + max(layout.fields[column.role] for column in present if column.kind != "time")
    takes_the_rest = present[-1].kind == "text" and layout.separator != "\t"
    takes_the_rest &= layout.fields[present[-1].role] == layout.width - 1

    columns, marks = {}, layout.separator if layout.width > 1 else ",;\t"
    numeric = {column.role for column in present if column.kind not in ("id", "text")}
    for role, starts, stops in zip(layout.fields, fields.starts, fields.stops, strict=True):
        if takes_the_rest and role == present[-1].role:
            codes, raw = _rest_of_line(lines, fields, starts, stops, layout)
        elif role in numeric and _seldom_repeat(lines.text, starts, stops):
            codes, raw = (
                np.arange(len(starts), dtype=np.uint32),
                copy_spans(lines.text, starts, stops),
            )
        else:
            codes, raw = number_spans(lines.text, starts, stops)
        columns[role] = recoded(codes, raw, clean(raw, layout.quoted, marks))
    if layout.header:
        _skip_repeated_headers(columns, layout, verdicts)
    verdicts.reject(fields.widths < needed, f"too few fields: expected {needed}")
    ends_freely = takes_the_rest or (present[-1].kind == "text" and layout.separator == "\t")
    if len(present) > 1 and not ends_freely:
        verdicts.reject(fields.widths > layout.width, f"too many fields: expected {layout.width}")
    return Columns(dict(columns), verdicts)


def _seldom_repeat(text: Array, starts: Array, stops: Array) -> bool:
    """Such as scores and timestamps: reading each is quicker than finding the distinct ones."""
    keys = keys_of(text, starts[:_TRIED_CELLS], stops[:_TRIED_CELLS])
    return len(number_keys(keys)[1]) > 0.75 * _TRIED_CELLS


def _rest_of_line(
    lines: Lines, fields: Fields, starts: Array, stops: Array, layout: Layout
) -> tuple[Array, Texts]:
    """A name in the last column may hold separators without quotes, as Netflix's titles do."""
    stops = np.where(fields.widths > layout.width, fields.bounds[1:], stops)
    codes, raw = number_spans(lines.text, starts, stops)
    return recoded(codes, raw, pc.ascii_rtrim(raw, f"\r\n {layout.separator}"))


def _skip_repeated_headers(
    columns: dict[str, tuple[Array, Texts]], layout: Layout, verdicts: Verdicts
) -> None:
    """Files that were joined with `cat` keep their headers."""
    repeated = verdicts.good()
    for role, (codes, texts) in reversed(columns.items()):
        is_name = to_numpy(pc.equal(texts, text_scalar(layout.label(role))))
        if not is_name.any():
            return
        repeated &= is_name[codes]
    verdicts.skip(repeated)
