"""Working out from its first lines how a text file holds points."""

import itertools
import re
from collections import Counter
from dataclasses import dataclass

from mr.columns import texts_of
from mr.kmeans.columns import NOT_MEASURED, Columns, choose_columns
from mr.kmeans.options import PointOptions
from mr.tables.decoding import decode
from mr.tables.dialect import SEPARATORS, cut_records, quotes_are_markup
from mr.tables.numbers import decimal_marks
from mr.tables.texts import Text

_SAMPLE_LINES, _SAMPLE_CELLS = 50, 1000
_NUMBER = re.compile(r"[-+−]?[.,]?\d+([.,'\xa0\u202f]\d+| \d{3}(?!\d))*\.?([eE][-+]?\d+)?")
_NO_VALUE = {"", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none", "inf", "-inf"}

Rows = dict[int, list[str]]  # by line


@dataclass(frozen=True)
class PointLayout:
    columns: Columns
    separator: str
    quoted: bool
    decimal: str  # empty if the first lines leave it open
    above: list[bytearray]  # any title and header


def find_point_layout(text: Text, options: PointOptions) -> PointLayout:
    raw = text.first_lines(_SAMPLE_LINES)
    lines = ["" if line[:1] == b"#" else decode(line).strip("\r\n ") for line in raw]
    marks = [SEPARATORS[options.separator]] if options.separator else list(SEPARATORS.values())
    marks = [mark for mark in marks if mark != options.decimal] or marks
    marks = [mark for mark in marks if any(mark in line for line in lines)] or marks[:1]
    quoting = {mark: mark in ",;" or quotes_are_markup(lines, mark) for mark in marks}
    cut = {m: {at: row for at, row in cut_records(lines, m, quoting[m]) if row} for m in marks}
    separator = max(marks, key=lambda mark: _fit(mark, cut[mark]))

    rows = cut[separator]
    numeric = {at: row for at, row in rows.items() if any(map(_NUMBER.fullmatch, row))}
    widths = Counter(map(len, (numeric or rows).values()))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    full = [at for at, row in numeric.items() if len(row) == width]
    above, header = _header(lines, rows, full)
    data = [rows[at] for at in full if at >= above]
    measured = [
        any(_NUMBER.fullmatch(row[at]) for row in data)
        or all(row[at].lower() in _NO_VALUE for row in data)
        for at in range(width)
    ]
    columns = choose_columns(text, header, measured, options)
    cells = itertools.islice((row[at] for row in data for at in columns.coordinates), _SAMPLE_CELLS)
    seen = options.decimal or decimal_marks(texts_of(cells))
    decimal = seen if len(seen) == 1 else ""
    return PointLayout(columns, separator, quoting[separator], decimal, raw[:above])


def _fit(separator: str, rows: Rows) -> tuple[bool, int, int]:
    """A tab, semicolon or bar in most lines is the separator. Else, whatever gives most numbers."""
    cutting = 2 * sum(len(row) > 1 for row in rows.values()) > len(rows)
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for row in rows.values() for cell in row)
    return cutting and separator not in ", ", numbers, -sum(map(len, rows.values()))


def _header(lines: list[str], rows: Rows, full: list[int]) -> tuple[int, list[str]]:
    """How many lines to pass over, and the names in the last of them. `full` rows hold numbers."""
    if not full:
        return (max(rows) + 1, rows[max(rows)]) if len(rows) == 1 else (0, [])
    first, *others = (rows[at] for at in full)
    if others and _are_names(first, others):
        return full[0] + 1, first
    for at in reversed([at for at in rows if at < full[0]]):
        if len(rows[at]) == len(first) and not set(map(str.lower, rows[at])) <= _NO_VALUE:
            return at + 1, rows[at]
        if len(rows[at]) == len(first) - 1 and lines[at][0] == lines[full[0]][0] == '"':
            return at + 1, ["", *rows[at]]  # R gives its column of row names no name
    return 0, []


def _are_names(first: list[str], others: list[list[str]]) -> bool:
    """Names may be numbers, as in id,2023,2024, or where pandas counts the columns."""
    counting = [str(number) for number in range(len(first))]
    if first == counting and len(first) > 2:
        return not any(cell.isdigit() for row in others for cell in row)
    if not first[0]:
        return first[1:] == counting[:-1]
    named = [bool(NOT_MEASURED.fullmatch(row[0])) for row in (first, *others)]
    return named[0] and not any(named[1:])
