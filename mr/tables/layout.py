"""Working out a file's separator, header and columns from its first lines."""

import codecs
import csv
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from mr.errors import RunError
from mr.records import ReadOptions, Schema, SourceFile
from mr.store import locate

SEPARATORS = {"tab": "\t", "::": "::", ";": ";", ",": ",", "|": "|", "space": " "}
_SAMPLE_BYTES, _SAMPLE_LINES = 1 << 16, 100
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_NUMERIC = re.compile(r"[-+−]?[\d.,' \xa0\u202f]*\d\.?(e[-+]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    separator: str
    quoted: bool
    width: int  # fields in a line
    fields: dict[str, int]  # the field that holds each role
    header: list[str]
    first_byte: int  # of the rows, past any title and header
    lines_above: int
    sample: list[list[str]]


def find_layout(file: SourceFile, schema: Schema, options: ReadOptions) -> Layout:
    head = bytearray(min(file.size, _SAMPLE_BYTES))
    locate(file.url).read_into(memoryview(head), 0)
    mark = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    raw_lines = head[mark:].splitlines(keepends=True)
    if len(head) < file.size:
        raw_lines = raw_lines[:-1]
    lines = [line.decode(errors="replace").strip("\r\n") for line in raw_lines]
    numbers = [at for at, line in enumerate(lines) if line.strip("\t;,| ")][:_SAMPLE_LINES]
    if b"\0" in head[:1024] or (not raw_lines and file.size > mark):
        raise RunError(f"{file.url}, line 1: this is not UTF-8 text with one row to a line.")

    names = [options.separator] if options.separator else SEPARATORS
    readings = [
        _Reading(SEPARATORS[name], {at: lines[at] for at in numbers}, schema) for name in names
    ]
    reading = max(readings, key=_Reading.fit)
    header_line, fields = reading.named_columns() or reading.columns_in_order(file)
    above = 0 if header_line is None else header_line + 1
    header = [] if header_line is None else reading.rows[header_line]
    return Layout(
        separator=reading.separator,
        quoted=reading.quoted,
        width=len(header) or reading.width,
        fields=fields,
        header=header,
        first_byte=mark + sum(map(len, raw_lines[:above])),
        lines_above=above,
        sample=[row for at, row in reading.rows.items() if at >= above],
    )


class _Reading:
    """The sample as one separator would cut it."""

    def __init__(self, separator: str, lines: dict[int, str], schema: Schema) -> None:
        self.separator, self.schema = separator, schema
        self.required = [column for column in schema.columns if not column.optional]
        self.quoted = separator in ",;" or self._quotes_are_markup(list(lines.values()))
        self.rows = {at: self._cut(line) for at, line in lines.items()}
        self.data = {at: row for at, row in self.rows.items() if not lines[at].startswith("# ")}
        widths = Counter(map(len, self.data.values()))
        enough = [width for width in widths if width >= len(self.required)]
        # Rows may leave out an optional last field, so those that have it count from a tenth.
        self.width = max(enough, key=lambda width: (widths[width], -width), default=0)
        full = len(schema.columns)
        if self.width < full and widths[full] * 10 >= max(len(self.data), 20):
            self.width = full

    def _quotes_are_markup(self, lines: list[str]) -> bool:
        """In tab-separated text a quote mark is usually just a character, as in "Heroes"."""
        if not any('"' in line for line in lines):
            return False
        rows = [line.split(self.separator) for line in lines]
        marked = [(at, cell) for row in rows for at, cell in enumerate(row) if cell[:1] == '"']
        escaped = any(_QUOTED.fullmatch(cell) and '""' in cell[1:-1] for _, cell in marked)
        in_column = max(Counter(at for at, _ in marked).values(), default=0)
        return escaped or in_column >= 0.9 * len(lines) or self.separator == " "

    def _cut(self, line: str) -> list[str]:
        if self.separator == "::":
            line = line.replace("::", "\x1f")
        dialect = "\x1f" if self.separator == "::" else self.separator
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        cut = csv.reader(
            [line.strip(" ")], delimiter=dialect, skipinitialspace=True, quoting=quoting
        )
        cells = [cell.strip(" ") for cell in next(cut)]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def fit(self) -> tuple[bool, bool, int]:
        """Names hold spaces and commas, so the first separator that suits most lines wins."""
        suited = sum(map(self._suits, self.data.values()))
        return self.named_columns() is not None, suited * 2 > len(self.data), min(suited, 1)

    def _suits(self, row: list[str]) -> bool:
        return len(row) >= len(self.required) and all(
            _NUMERIC.fullmatch(cell)
            for cell, column in zip(row, self.required, strict=False)
            if column.kind in ("number", "count")
        )

    def named_columns(self) -> tuple[int, dict[str, int]] | None:
        """A header that names every required column. Lines above it are a title."""
        for at, row in list(self.rows.items())[:20]:
            fields = self._known_names(row)
            if all(column.role in fields for column in self.required):
                return at, fields
            if at in self.data and len(row) == self.width and self._looks_like_a_row(row):
                break
        return None

    def _looks_like_a_row(self, row: list[str]) -> bool:
        return self._suits(row) and any(_NUMERIC.fullmatch(cell) for cell in row[:1] + row[2:3])

    def _known_names(self, row: list[str]) -> dict[str, int]:
        names = [re.sub(r"[\W_]", "", cell.casefold()) for cell in row]
        fields: dict[str, int] = {}
        for column in self.schema.columns:
            found = [names.index(name) for name in column.headers if name in names]
            if free := [field for field in found if field not in fields.values()]:
                fields[column.role] = free[0]
        return fields

    def columns_in_order(self, file: SourceFile) -> tuple[int | None, dict[str, int]]:
        columns = self.schema.columns[: max(self.width, len(self.required))]
        fields = {column.role: field for field, column in enumerate(columns)}
        expected = ", ".join(column.role for column in self.schema.columns)
        at, first = next(((a, r) for a, r in self.data.items() if len(r) == self.width), (0, []))
        if self.width > len(self.schema.columns) + self.schema.spare_columns:
            raise RunError(
                f"{file.url}, line {at + 1}: {self.width} columns, and no header that says which "
                f"of them are {expected}."
            )
        if not self._is_header(first):
            return None, fields
        if any(fields.get(role) != field for role, field in self._known_names(first).items()):
            raise RunError(
                f"{file.url}, line {at + 1}: the header ({', '.join(first)}) does not say which "
                f"columns are {expected}."
            )
        return at, fields

    def _is_header(self, first: list[str]) -> bool:
        """Words where a number belongs, none of which is met again: not just a faulty row."""
        others = {cell for row in self.data.values() if row is not first for cell in row}
        words = not any(re.search(r"\d", cell) or cell in others for cell in first)
        return bool(first) and words and not self._suits(first)
