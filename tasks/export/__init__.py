"""Copying published results into a database, each from its Parquet twin."""

import pkgutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

from mr.errors import RunError, UsageError
from mr.records import FORMAT_VERSION
from tasks.database_url import Address
from tasks.export.database import LEDGER, Database
from tasks.export.tables import Table, tables_of
from tasks.published import Published


def is_exported(results: Sequence[Published], address: Address, prefix: str) -> bool:
    with _connected(address) as database:
        ledger, present = database.ledger(), database.tables()
    return all(
        table.name in present and ledger.get(table.name, {}).get("version") == table.version
        for table in tables_of(results, prefix)
    )


def export(
    results: Sequence[Published],
    address: Address,
    prefix: str = "",
    *,
    replace: bool = False,
    advance: Callable[[float], None] = lambda share: None,
) -> list[Table]:
    """With `replace`, a table that no export made may be replaced too."""
    tables = tables_of(results, prefix)
    names = Counter(table.name for table in tables)
    if twice := [name for name, count in names.items() if count > 1]:
        raise UsageError(f"Two results would be the table {twice[0]}. Choose one --workflow.")
    total = sum(table.rows for table in tables) or 1
    with _connected(address) as database, database.exporting():
        ledger, present = database.ledger(), database.tables()
        if any(entry["format"] > FORMAT_VERSION for entry in ledger.values()):
            raise RunError(f"{LEDGER} in {address} was written by a later release. Upgrade.")
        if (foreign := sorted(names.keys() & present - ledger.keys())) and not replace:
            raise UsageError(
                f"{address} has a table {foreign[0]} that no export made. Choose other names "
                "with --prefix, or give --replace to lose that table."
            )
        origins = {(table.workflow, prefix) for table in tables}
        obsolete = [
            name
            for name, entry in ledger.items()
            if name not in names and (entry["workflow"], entry["prefix"]) in origins
        ]
        database.replace(tables, obsolete, lambda rows: advance(rows / total))
    return tables


@contextmanager
def _connected(address: Address) -> Iterator[Database]:
    kind: type[Database] = pkgutil.resolve_name(address.driver())
    try:
        with closing(kind(address)) as database:
            yield database
    except kind.errors as error:
        reason = " ".join(kind.reason(error).split()).rstrip(".")
        raise RunError(f"The export to {address} failed: {address.scrub(reason)}.") from None
