"""Which column is the user, the item and so on: by options, header names, or order."""

import functools
import re
from collections.abc import Callable

from mr.records import Column, ReadOptions, Schema
from mr.tables.numbers import THOUSANDS_MARKS
from mr.tables.schemas import TIME

NO_COLUMN = "none"
_NUMBER = re.compile(rf"[-+−]?[\d.,{THOUSANDS_MARKS}]*\d\.?(e[-+]?\d+)?", re.IGNORECASE)
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATE = re.compile(
    rf"\d{{4}}[-/.]\d\d?[-/.]\d|\d\d?([-/.])\w{{1,3}}\1\d\d(\d\d)?\b|.{{0,15}}\b({_MONTHS}).*\d{{4}}",
    re.IGNORECASE,
)
_EPOCH = re.compile(r"([89]|1[1-9]|2[01])\d{8}(\d{3})*(\.\d+)?")  # 1995 to 2039, but not about 1e9
_LAST_WORD = re.compile(r"([A-Z]?[a-z]+|[A-Z]+)([\W_]?I[Dd]|[\W_]id)?[\W\d_]*$")
_SURE_OF_TIMES = 20  # rows


class UnclearColumnsError(Exception):
    """Whoever catches it knows the file and the line."""


def is_number(cell: str) -> bool:
    return cell.isdecimal() or bool(_NUMBER.fullmatch(cell))


@functools.lru_cache(1024)
def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def required_roles(schema: Schema) -> list[str]:
    return [column.role for column in schema.columns if not column.optional]


def named_fields(header: list[str], schema: Schema, options: ReadOptions) -> dict[str, int]:
    """The roles whose name, as the user gave it or as it usually is, stands in the header."""
    names, fields = [plain_name(cell) for cell in header], dict[str, int]()
    for column in sorted(schema.columns, key=lambda column: column.role not in options.columns):
        chosen = options.columns.get(column.role, "")
        usual = column.headers if not chosen or chosen.isdecimal() else [plain_name(chosen)]
        found = [header.index(chosen)] if chosen in header and usual != column.headers else []
        found += [names.index(name) for name in usual if name in names]
        if free := [field for field in found if field not in fields.values()]:
            fields[column.role] = free[0]
    return fields


def find_roles(
    header: list[str], rows: list[list[str]], width: int, schema: Schema, options: ReadOptions
) -> dict[str, int]:
    """`rows` are a sample, and `header` is empty if the file has none."""
    roles = [column.role for column in schema.columns]
    if "value" in roles and "time" not in roles:  # lest its times be taken for values
        schema = Schema([*schema.columns, TIME], schema.spare_columns)
    table = _Table(header, rows, width, schema, options)
    table.place_required()
    table.place_optional()
    return {role: table.fields[role] for role in roles if role in table.fields}


class _Table:
    def __init__(
        self,
        header: list[str],
        rows: list[list[str]],
        width: int,
        schema: Schema,
        options: ReadOptions,
    ) -> None:
        self._header, self._rows, self._width, self._schema = header, rows, width, schema
        self._narrow = width <= len(schema.columns) + schema.spare_columns
        self._columns = [
            column
            for column in schema.columns
            if not column.optional or options.columns.get(column.role, "").lower() != NO_COLUMN
        ]
        self._named = named_fields(header, schema, options)
        self._chosen = options.columns
        self.fields: dict[str, int] = {}
        for column in self._columns:
            if choice := options.columns.get(column.role):
                self._place_chosen(column.role, choice)
        for role, field in self._named.items():
            if role in (c.role for c in self._open()) and field in self._free():
                self.fields[role] = field
        for column in self._open() if header else ():
            self._place_by_last_word(column)

    def _open(self) -> list[Column]:
        return [column for column in self._columns if column.role not in self.fields]

    def _free(self) -> list[int]:
        return [field for field in range(self._width) if field not in self.fields.values()]

    def _place_chosen(self, role: str, choice: str) -> None:
        field = int(choice) - 1 if choice.isdecimal() else self._named.get(role, -1)
        if field not in self._free():
            has = (
                f"the columns are {self._shown_header()}" if self._header else "there is no header"
            )
            fault = "is taken twice" if field in self.fields.values() else "is not there"
            raise UnclearColumnsError(
                f"--{role}-column {choice} {fault}: {has}, numbered from 1 to {self._width}."
            )
        self.fields[role] = field

    def _place_by_last_word(self, column: Column) -> None:
        """Such as Book-Rating, or orderDate."""
        words = {field: _LAST_WORD.search(self._name(field)[-40:]) for field in self._free()}
        found = [f for f, word in words.items() if word and plain_name(word[0]) in column.headers]
        if len(found) == 1:
            self.fields[column.role] = found[0]

    def _name(self, field: int) -> str:
        return self._header[field] if field < len(self._header) else ""

    def _shown_header(self) -> str:
        return ", ".join(repr(name[:30]) for name in self._header[:30])

    def place_required(self) -> None:
        missing = [column.role for column in self._open() if not column.optional]
        order = [column.role for column in self._schema.columns]
        in_order = all(
            order.index(role) == field or role in self._chosen or role == "time"
            for role, field in self.fields.items()
        )
        if missing and not (self._narrow and in_order):
            cause = f"there are {self._width} columns and no header to say"
            if self._header:
                cause = f"the header ({self._shown_header()}) does not say"
            advice = f"Name them in a header: {', '.join(order)}."
            if order[0] in ("user", "source"):  # these have options
                advice = f"Say so with {' and '.join(f'--{role}-column' for role in missing)}."
            raise UnclearColumnsError(f"{cause} which is the {' and the '.join(missing)}. {advice}")
        usable = [at for at in self._free() if plain_name(self._name(at)) not in TIME.headers]
        if self._header and len(missing) > len(usable):
            raise UnclearColumnsError(f"the header has no column for the {missing[-1]}.")
        self.fields |= zip(missing, [*usable, *range(self._width, len(order))], strict=False)

    def place_optional(self) -> None:
        for column in self._open():
            if column.kind == "time":
                self._place_time(column.role)
            elif column.kind in ("number", "count"):
                self._place_value(column.role)
            elif self._free() and not self._header:
                self.fields[column.role] = self._free()[0]

    def _place_value(self, role: str) -> None:
        """A column that may be the value is never passed over in silence."""
        free = [field for field in self._free() if not self._mostly(field, _DATE.match)]
        numeric = [field for field in free if self._mostly(field, is_number)]
        if self._header:  # not the row numbers that pandas writes, nor other ids
            names = {field: plain_name(self._name(field)) for field in numeric}
            free = numeric = [f for f in numeric if names[f] and not names[f].endswith("id")]
        if not (free and self._narrow and free[0] == self._free()[0]):
            if numeric:
                raise self._unclear_value(role, numeric[0], "holds numbers")
        elif len(self._rows) >= _SURE_OF_TIMES and self._mostly(free[0], _EPOCH.fullmatch):
            raise self._unclear_value(role, free[0], "looks like times (see --time-column)")
        else:
            self.fields[role] = free[0]

    def _unclear_value(self, role: str, field: int, sign: str) -> UnclearColumnsError:
        name = f" ({self._name(field)[:30]!r})" * bool(self._header)
        return UnclearColumnsError(
            f"column {field + 1}{name} {sign}, and may or may not be the {role}. Say which is with "
            f"--{role}-column, or count every row as 1 with --{role}-column {NO_COLUMN}."
        )

    def _place_time(self, role: str) -> None:
        if not self._narrow:
            return
        after = max(self.fields.values())
        for field in self._free():
            by_order = not self._header and "value" in self.fields and field > after
            if by_order or self._mostly(field, lambda c: _DATE.match(c) or _EPOCH.fullmatch(c)):
                self.fields[role] = field
                return

    def _mostly(self, field: int, test: Callable[[str], object]) -> bool:
        cells = [row[field] for row in self._rows[:_SURE_OF_TIMES] if row[field:] and row[field]]
        return 2 * sum(map(bool, map(test, cells))) > len(cells)
