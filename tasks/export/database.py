"""What an export needs of a database."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, ClassVar

from tasks.database_url import Address
from tasks.export.tables import Table

# Says which tables are ours, and which version each holds.
LEDGER = "alsoliked_exports"
LEDGER_COLUMNS = {
    "name": "text PRIMARY KEY",
    "workflow": "text",
    "prefix": "text",
    "version": "text",
    "row_count": "bigint",
    "exported": "text",
    "format": "integer",
}
Advance = Callable[[int], None]  # by this many rows


class Database(ABC):
    errors: ClassVar[tuple[type[Exception], ...]]

    @abstractmethod
    def __init__(self, address: Address) -> None: ...

    @abstractmethod
    def tables(self) -> set[str]: ...

    @abstractmethod
    def ledger(self) -> dict[str, dict[str, Any]]:
        """By table name. Reading it writes nothing."""

    @abstractmethod
    def exporting(self) -> AbstractContextManager[Any]:
        """Surrounds one export: its transaction, where the database has them."""

    @abstractmethod
    def replace(self, tables: Sequence[Table], obsolete: Sequence[str], advance: Advance) -> None:
        """Readers see each table whole at all times, old or new. Keeps the ledger."""

    @abstractmethod
    def close(self) -> None: ...

    @staticmethod
    def reason(error: Exception) -> str:
        return str(error)


class SqlDatabase(Database):
    connection: Any
    placeholder: ClassVar[str]

    def ledger(self) -> dict[str, dict[str, Any]]:
        if LEDGER not in self.tables():
            return {}
        rows = self.connection.execute(f"SELECT {', '.join(LEDGER_COLUMNS)} FROM {LEDGER}")
        return {row[0]: dict(zip(LEDGER_COLUMNS, row, strict=True)) for row in rows}

    def enter_in_ledger(self, tables: Sequence[Table], obsolete: Sequence[str]) -> None:
        execute, mark = self.connection.execute, self.placeholder
        execute(f"CREATE TABLE IF NOT EXISTS {LEDGER} ({definitions(LEDGER_COLUMNS.items())})")
        for name in [*obsolete, *(table.name for table in tables)]:
            execute(f"DELETE FROM {LEDGER} WHERE name = {mark}", [name])
        for entry in (table.ledger_entry() for table in tables):
            marks = ", ".join([mark] * len(entry))
            execute(
                f"INSERT INTO {LEDGER} ({', '.join(entry)}) VALUES ({marks})", [*entry.values()]
            )

    def close(self) -> None:
        self.connection.close()


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def definitions(columns: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f"{quoted(name)} {kind}" for name, kind in columns)
