"""Working out from a file's first lines which of its columns are coordinates."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from mr.kmeans.options import PointOptions
from mr.tables.decoding import decode
from mr.tables.dialect import SEPARATORS
from mr.tables.texts import Text

_SAMPLE_LINES = 50
_NUMBER = re.compile(r"[-+−]?[.,]?\d([\d.,'\xa0\u202f]| (?=\d{3}))*([eE][-+]?\d+)?")
_NO_VALUE = {"", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none", "inf", "-inf"}
_NOT_MEASURED = re.compile(
    r"(?i:(.*[\W_])?id|name|index|label|class|cluster|target|unnamed: 0|)|.*[a-z]I[dD]"
)

Rows = dict[int, list[str]]  # by line


@dataclass(frozen=True)
class Columns:
    header: list[str]  # empty if there is none
    width: int
    coordinates: list[int]
    id: int | None

    def name(self, column: int) -> str:
        return (self.header and self.header[column]) or f"column {column + 1}"

    def facts(self) -> dict[str, object]:
        others = set(range(self.width)) - {*self.coordinates, self.id}
        return {
            "dimensions": len(self.coordinates),
            "names": [self.name(column) for column in self.coordinates if self.header],
            "left_out": [self.name(column) for column in sorted(others)],
        }


@dataclass(frozen=True)
class PointLayout:
    columns: Columns
    separator: str
    quoted: bool
    lines_above: int  # any title and header
    bytes_above: int


def find_point_layout(text: Text, options: PointOptions) -> PointLayout:
    raw = text.first_lines(_SAMPLE_LINES)
    lines = {at: decode(line).strip("\r\n ") for at, line in enumerate(raw)}
    lines = {at: line for at, line in lines.items() if line.strip("\t;,| ") and line[0] != "#"}
    names = [options.separator] if options.separator else SEPARATORS
    separators = [SEPARATORS[name] for name in names]
    separators = [mark for mark in separators if mark != options.decimal] or separators
    separator, rows = max(((mark, _cut(lines, mark)) for mark in separators), key=_fit)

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
    quoted = separator != "\t" or any('"' in line for line in lines.values())
    return PointLayout(columns, separator, quoted, above, sum(map(len, raw[:above])))


def choose_columns(
    text: Text, header: list[str], measured: list[bool], options: PointOptions
) -> Columns:
    """Unless the user chose: all that hold numbers, but those whose names say id or label."""
    width, folded = len(measured), [name.casefold() for name in header]

    def find(flag: str, word: str) -> list[int]:
        if word.casefold() in folded:
            return [folded.index(word.casefold())]
        span = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", word)
        if span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= width:
            return list(range(int(span[1]) - 1, int(span[2] or span[1])))
        known = ", ".join(header[:20]) or f"1 to {width}"
        raise text.fault(f"{flag} names {word!r}, and the columns are {known}.")

    id_column = find("--id", options.id)[0] if options.id else None
    if options.columns:
        chosen = [
            at for word in options.columns.split(",") for at in find("--columns", word.strip())
        ]
    else:
        named_otherwise = {at for at, name in enumerate(header) if _NOT_MEASURED.fullmatch(name)}
        chosen = [
            at for at in range(width) if measured[at] and at not in {id_column, *named_otherwise}
        ]
    if not chosen:
        raise text.fault("no column holds coordinates. If some do, name them with --columns.")
    return Columns(header, width, list(dict.fromkeys(chosen)), id_column)


def _cut(lines: dict[int, str], separator: str) -> Rows:
    rows = {}
    for at, line in lines.items():
        cells = line.split(separator)
        if len(separator) == 1 and '"' in line and len(line) < csv.field_size_limit():
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        cells = [cell.strip(" ") for cell in cells if cell or separator != " "]
        while cells and not cells[-1]:
            cells.pop()
        rows[at] = cells
    return rows


def _fit(reading: tuple[str, Rows]) -> tuple[bool, int, int]:
    """A tab, semicolon or bar in most lines is the separator. Else, whatever gives most numbers."""
    separator, rows = reading
    cutting = 2 * sum(len(row) > 1 for row in rows.values()) > len(rows)
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for row in rows.values() for cell in row)
    return cutting and separator not in ", ", numbers, -sum(map(len, rows.values()))


def _header(lines: dict[int, str], rows: Rows, full: list[int]) -> tuple[int, list[str]]:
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
    named = [bool(_NOT_MEASURED.fullmatch(row[0])) for row in (first, *others)]
    return named[0] and not any(named[1:])
