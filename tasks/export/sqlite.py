"""SQLite: one transaction, whose pages wait in the write-ahead log until it commits."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from mr.errors import UsageError
from tasks.database_url import Address
from tasks.export.database import Advance, SqlDatabase, definitions, quoted
from tasks.export.tables import POSITION, Table, lists_as_text

_TYPES = {pa.int64(): "INTEGER", pa.float64(): "REAL", pa.bool_(): "INTEGER"}
_MOST_VARIABLES = 999  # in a statement, in any build
_WAIT_SECONDS = 60


class Sqlite(SqlDatabase):
    errors = (sqlite3.Error,)
    placeholder = "?"

    def __init__(self, address: Address) -> None:
        self._path = address.url.removeprefix("sqlite:///")
        if not os.path.isdir(folder := os.path.dirname(self._path)):
            raise UsageError(
                f"There is no folder {folder}. An absolute path follows four slashes, as in "
                "sqlite:////srv/lists.db."
            )
        self.connection = sqlite3.connect(self._path, _WAIT_SECONDS, isolation_level=None)

    def tables(self) -> set[str]:
        rows = self.connection.execute("SELECT lower(name) FROM sqlite_master")
        return {name for (name,) in rows}

    @contextmanager
    def exporting(self) -> Iterator[None]:
        if not self.tables():  # the user's own database keeps its mode
            self.connection.execute("PRAGMA page_size = 16384")
            self.connection.execute("PRAGMA journal_mode = WAL")
        self.connection.execute("PRAGMA cache_size = -65536")
        self.connection.execute("PRAGMA threads = 2")  # for sorting
        self.connection.execute("PRAGMA secure_delete = FAST")  # do not rewrite the old table
        with self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            yield

    def replace(self, tables: Sequence[Table], obsolete: Sequence[str], advance: Advance) -> None:
        for name in [*obsolete, *(table.name for table in tables)]:
            self.connection.execute(f"DROP TABLE IF EXISTS {quoted(name)}")
        for table in tables:
            name = quoted(table.name)
            columns = {field.name: _TYPES.get(field.type, "TEXT") for field in table.schema}
            columns[POSITION] = "INTEGER PRIMARY KEY"  # SQLite counts up by itself
            self.connection.execute(f"CREATE TABLE {name} ({definitions(columns.items())})")
            for batch in table.batches():
                self._insert(name, batch.drop_columns([POSITION]))
                advance(len(batch))
            for column in table.indexed:
                index = quoted(f"{table.name}_by_{column}")
                self.connection.execute(f"CREATE INDEX {index} ON {name} ({quoted(column)})")
        self.enter_in_ledger(tables, obsolete)

    def _insert(self, name: str, batch: pa.RecordBatch) -> None:
        """Many rows to a statement, since Python's cost is by the statement."""
        width = batch.num_columns
        cells: list[Any] = [None] * (width * len(batch))
        for at, column in enumerate(batch.columns):
            if pa.types.is_nested(column.type):
                column = lists_as_text(column, "[]", escape_controls=True)
            cells[at::width] = column.to_pylist()
        head = f"INSERT INTO {name} ({', '.join(map(quoted, batch.schema.names))}) VALUES "
        row, step = f"({','.join('?' * width)})", max(_MOST_VARIABLES // width, 1) * width
        for start in range(0, len(cells), step):
            values = cells[start : start + step]
            self.connection.execute(head + ",".join([row] * (len(values) // width)), values)
