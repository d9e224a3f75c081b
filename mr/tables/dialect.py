"""Working out a file's separator, quoting and header from its first lines."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from mr.records import ReadOptions, Schema
from mr.tables.layout import Layout
from mr.tables.roles import (
    UnclearColumnsError,
    find_roles,
    is_number,
    named_fields,
    required_roles,
)

SEPARATORS = {"tab": "\t", "::": "::", ";": ";", ",": ",", "|": "|", "space": " "}
_TITLE_LINES = 20
_ROWS_IN_A_TITLE = 2  # lines such as "Exported,2024"
_COMMENT = re.compile(r"#(\s|#|$)")
_ANY_SEPARATOR = re.compile(r"[\t;,|]|::")
_YEAR = re.compile(r"\d{4}|NULL")


def best_reading(lines: list[str], schema: Schema, options: ReadOptions) -> "Reading":
    """`lines` have no line ends."""
    text = "\n".join(lines)
    separators = [separator for separator in SEPARATORS.values() if separator in text]
    if options.separator:
        separators = [SEPARATORS[options.separator]]
    elif not separators or (len(schema.columns) == 1 and "\t" not in text):
        separators.insert(0, "\t")
    readings = [Reading(separator, lines, schema, options) for separator in separators]
    return max(readings, key=Reading.fit) if len(readings) > 1 else readings[0]


class Reading:
    """The first lines as one separator would cut them."""

    def __init__(
        self, separator: str, lines: list[str], schema: Schema, options: ReadOptions
    ) -> None:
        self._separator, self._schema, self._options = separator, schema, options
        self._required = required_roles(schema)
        self._quoted = separator in ",;" or quotes_are_markup(lines, separator)
        # A header may be written as a comment.
        self._comments = {at for at, line in enumerate(lines) if line[:1] == "#"}
        self._rows = {at: row for at, row in cut_records(lines, separator, self._quoted) if row}
        self._header_at = self._named_header()
        self._data = self._rows_below(self._header_at)
        self.line = 1 + next(iter(self._data), 0) if self._header_at < 0 else self._header_at + 1

    def _rows_below(self, line: int) -> dict[int, list[str]]:
        below = {at: row for at, row in self._rows.items() if at > line}
        return {at: row for at, row in below.items() if at not in self._comments} or {
            at: row for at, row in below.items() if not _COMMENT.match(row[0])
        }

    def _named_header(self) -> int:
        """The line that names every required column, or -1. Lines above it are a title."""
        found, numeric_rows = -1, 0
        for at, row in itertools.islice(self._rows.items(), _TITLE_LINES):
            if at in self._comments:
                row = [cell for cell in (row[0].lstrip("# "), *row[1:]) if cell]
            if any(map(is_number, row)):
                numeric_rows += len(row) > 1 and at not in self._comments
                if numeric_rows > _ROWS_IN_A_TITLE or (found >= 0 and at not in self._comments):
                    break
            elif row == self._rows.get(found):
                break
            elif self._is_named_header(at, row):
                found, self._rows[at] = at, row
        return found

    def _is_named_header(self, at: int, row: list[str]) -> bool:
        if len(row) == 1:  # in a list of ids, a word such as "book" is an id
            usual = row[0].lower().endswith(("id", "ids")) or row[0].lower() == "item"
            if not usual or at != next(iter(self._rows)):
                return False
        if at in self._comments and len(row) != self._usual_width(self._rows_below(at)):
            return False
        return set(self._required) <= named_fields(row, self._schema, self._options).keys()

    def _usual_width(self, rows: dict[int, list[str]]) -> int:
        counts, columns = Counter(map(len, rows.values())), self._schema.columns
        untimed = sum(column.kind != "time" for column in columns)
        enough = [width for width in counts if width >= len(self._required)]
        usual = max(enough, key=lambda w: (counts[w], -abs(w - untimed)), default=untimed)
        # Rows may lack their last fields, so those that have them count from a tenth.
        fuller = [w for w in enough if w <= len(columns) and counts[w] >= max(len(rows) / 10, 2)]
        return max([usual, *fuller])

    def fit(self) -> tuple[float, ...]:
        """Higher is better. Among equals the first separator wins, as names hold the later ones."""
        rows, named, ids = list(self._data.values()), self._header_at >= 0, len(self._required)
        if len(self._schema.columns) == 1:
            return named, not named and self._splits_a_list(rows)
        if self._schema.columns[ids - 1].kind == "text":
            ids -= 1
        rows = rows[:_TITLE_LINES]
        full = [row for row in rows if len(row) >= len(self._required)]
        pure = sum(not _ANY_SEPARATOR.search("".join(row[:ids])) for row in full)
        valued = sum(len(row) > ids and is_number(row[ids]) for row in full)
        most, *signs = (2 * count > len(rows) for count in (len(full), pure, valued))
        return most or (named and not rows), named, *signs, bool(full)

    def _splits_a_list(self, rows: list[list[str]]) -> bool:
        """An id such as "Earth, Wind & Fire" is one cell, but 12,Heat is two."""
        if self._separator == "\t":
            return any(len(row) > 1 for row in rows)
        split = [row for row in rows if len(row) > 1]
        keyed = sum(" " not in row[0] and any(map(str.isdigit, row[0])) for row in split)
        return self._separator != " " and 2 * keyed > len(rows)

    def layout(self) -> tuple[Layout, int]:
        """And the number of lines above the rows."""
        header_at, data = self._header_at, self._data
        width = self._usual_width(data)
        if header_at < 0:
            first = next((at for at, row in data.items() if len(row) == width), -1)
            if first >= 0 and self._is_unnamed_header(first):
                header_at, data, self.line = first, self._rows_below(first), first + 1
        header, rows = self._rows.get(header_at, []), list(data.values())
        width = len(header) or width
        if len(self._schema.columns) == len(rows) == 1 and not header and self._separator in ",;":
            raise UnclearColumnsError("is this one id or several? Put one to a line, below `id`.")
        fields = find_roles(header, rows, width, self._schema, self._options)
        if not header and self._are_netflix_titles(rows):
            fields[self._schema.columns[-1].role], width = 2, 3
        layout = Layout("delimited", fields, header, width, self._separator, self._quoted, rows)
        return layout, header_at + 1

    def _is_unnamed_header(self, at: int) -> bool:
        """Words where numbers belong, none of which is met again: not just a faulty row."""
        first = self._rows[at]
        if len(first) < 2 or any(map(is_number, first)):
            return False
        below = [row for line, row in self._data.items() if line > at and len(row) == len(first)]
        if not below or not set(first).isdisjoint(itertools.chain.from_iterable(below)):
            return False
        if len(named_fields(first, self._schema, self._options)) > any(map(_has_digit, first)):
            return True
        numbered = len({name.rstrip("0123456789") for name in first}) == 1  # V1, V2, V3
        if any(map(_has_digit, first)) and not numbered:
            return False
        numeric = [
            2 * sum(map(is_number, cells)) > len(below) for cells in zip(*below, strict=True)
        ]
        ids = numeric[0] and (first[0].lower().endswith("id") or (all(numeric) and len(below) > 4))
        return ids or any(numeric[len(self._required) :])

    def _are_netflix_titles(self, rows: list[list[str]]) -> bool:
        """id,year,title"""
        if self._separator != "," or self._schema.columns[-1].kind != "text":
            return False
        return 2 * sum(len(row) > 2 and bool(_YEAR.fullmatch(row[1])) for row in rows) > len(rows)


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def quotes_are_markup(lines: list[str], separator: str) -> bool:
    """In tab-separated text a quote mark is often just a character, as in "Heroes"."""
    text, mark = "\n".join(lines), re.escape(separator)
    if '"' not in text:
        return False
    cells = re.findall(rf'(?:^|(?<={mark}))"((?:[^"]|"")*+)"(?={mark}|$)', text, re.MULTILINE)
    if any('""' in cell or (separator in cell) != ("\n" in cell) for cell in cells):
        return True
    return separator == " " or len(cells) >= 0.9 * sum(map(bool, lines))


def cut_records(lines: list[str], separator: str, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line, and its cells up to the last that is not empty."""
    at = 0
    while at < len(lines):
        line, taken = lines[at], 1
        cells = line.split(separator)
        if separator == " ":
            cells = [cell for cell in cells if cell]
        if quoted and '"' in line and not _COMMENT.match(line):
            cells, taken = _cut_quoted(lines[at:], separator) or (cells, 1)
        if " " in line:
            cells = [cell.strip(" ") for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        yield at, cells
        at += taken


def _cut_quoted(lines: list[str], separator: str) -> tuple[list[str], int] | None:
    """A quote that is not closed properly reaches no further than its line."""
    delimiter = separator if len(separator) == 1 else "\x1f"
    for reach, strict in ((lines, True), (lines[:1], False)):
        texts = (line.strip(" ").replace(separator, delimiter) + "\n" for line in reach)
        reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=strict)
        with suppress(csv.Error):
            cells = next(reader)
            return (cells, reader.line_num) if strict or "\n" not in "".join(cells) else None
    return None
