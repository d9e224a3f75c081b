"""PostgreSQL: COPY into new tables, which take the old ones' names in the same transaction."""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import psycopg
import pyarrow as pa
import pyarrow.compute as pc
from psycopg.conninfo import conninfo_to_dict
from pyarrow import csv

from mr.errors import RunError
from tasks.database_url import Address
from tasks.export.database import Advance, SqlDatabase, definitions, quoted
from tasks.export.tables import Table, lists_as_text

_TYPES = {
    pa.int64(): "bigint",
    pa.float64(): "double precision",
    pa.bool_(): "boolean",
    pa.large_string(): "text",
}
_EXPORT_LOCK = int.from_bytes(b"alsolike")
_LONGEST_BTREE_KEY = 2000  # bytes
SWAP_SECONDS = 60

_TABLES = (
    "SELECT relname FROM pg_class WHERE relnamespace = quote_ident(current_schema)::regnamespace"
)
_GRANTS = """
    SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
        is_grantable
    FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
    WHERE pg_class.oid = %s::regclass"""
_VIEWS = """
    SELECT DISTINCT view.oid::regclass::text, pg_get_viewdef(view.oid),
        array_to_string(view.reloptions, ', ')
    FROM pg_depend JOIN pg_rewrite rule ON rule.oid = objid
        JOIN pg_class view ON view.oid = ev_class
    WHERE refobjid = %s::regclass AND classid = 'pg_rewrite'::regclass AND view.relkind = 'v'"""
_HAS_POLICIES = "SELECT relrowsecurity FROM pg_class WHERE oid = %s::regclass"


class Postgresql(SqlDatabase):
    errors = (psycopg.Error,)
    placeholder = "%s"

    def __init__(self, address: Address) -> None:
        options = {"connect_timeout": 20, "fallback_application_name": "alsoliked"}
        given = conninfo_to_dict(address.url) | address.credentials() | {"client_encoding": "utf8"}
        self.connection = psycopg.connect(autocommit=True, **options | given)  # type: ignore[arg-type]
        self.connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED

    def tables(self) -> set[str]:
        return {name for (name,) in self.connection.execute(_TABLES)}

    @contextmanager
    def exporting(self) -> Iterator[None]:
        with self.connection.transaction():
            self.connection.execute("SELECT pg_advisory_xact_lock(%s)", [_EXPORT_LOCK])
            yield

    def replace(self, tables: Sequence[Table], obsolete: Sequence[str], advance: Advance) -> None:
        drafts = {table.name: self._load(table, advance) for table in tables}
        self.enter_in_ledger(tables, obsolete)
        # While we wait for a slow reader, all other readers wait for us. So we keep stepping back.
        self.connection.execute("SET LOCAL lock_timeout = '200ms'")
        deadline = time.monotonic() + SWAP_SECONDS
        while time.monotonic() < deadline:
            with suppress(psycopg.errors.LockNotAvailable), self.connection.transaction():
                for name, draft in drafts.items():
                    self._swap(name, draft)
                for name in obsolete:
                    self.connection.execute(f"DROP TABLE IF EXISTS {quoted(name)}")
                return
            time.sleep(0.5)
        raise RunError(
            f"Another session kept using the old tables for {SWAP_SECONDS} s, so they stay. "
            "Is a transaction left open?"
        )

    def _load(self, table: Table, advance: Advance) -> str:
        execute, draft = self.connection.execute, f"alsoliked_{secrets.token_hex(6)}"
        columns = ((field.name, _type_of(field.type)) for field in table.schema)
        execute(f"CREATE TABLE {draft} ({definitions(columns)})")
        too_long = set()
        # Frozen rows are visible even to a reader whose snapshot is older than the swap.
        with self.connection.cursor().copy(f"COPY {draft} FROM STDIN (FORMAT csv, FREEZE)") as copy:
            for batch in table.batches():
                copy.write(_as_csv(batch))
                too_long |= {name for name in table.indexed if _is_too_long(batch[name])}
                advance(len(batch))
        for column in table.indexed:
            method = "hash" if column in too_long else "btree"
            execute(f"CREATE INDEX ON {draft} USING {method} ({quoted(column)})")
        execute(f"ANALYZE {draft} ({', '.join(map(quoted, table.indexed))})")
        return draft

    def _swap(self, name: str, draft: str) -> None:
        """Grants and views follow a table through a renaming, so they are moved over."""
        execute, table = self.connection.execute, quoted(name)
        if name not in self.tables():
            execute(f"ALTER TABLE {draft} RENAME TO {table}")
            return
        if execute(_HAS_POLICIES, [table]).fetchone()[0]:
            raise RunError(f"{name} has row-level security, which a new table would not have.")
        for _, role, _ in execute(_GRANTS, [draft]).fetchall():  # from default privileges
            execute(f"REVOKE ALL ON {draft} FROM {role}")
        execute(f"GRANT ALL ON {draft} TO CURRENT_USER")
        for privilege, role, grantable in execute(_GRANTS, [table]).fetchall():
            execute(f"GRANT {privilege} ON {draft} TO {role}{' WITH GRANT OPTION' * grantable}")
        views = execute(_VIEWS, [table]).fetchall()
        execute(f"ALTER TABLE {table} RENAME TO {draft}_old")
        execute(f"ALTER TABLE {draft} RENAME TO {table}")
        for view, query, options in views:
            execute(
                f"CREATE OR REPLACE VIEW {view} {f'WITH ({options})' * bool(options)} AS {query}"
            )
        execute(f"DROP TABLE {draft}_old")


def _type_of(kind: pa.DataType) -> str:
    if pa.types.is_nested(kind):
        return f"{_TYPES[kind.value_type]}[]"
    return _TYPES[kind] + (' COLLATE "C"' if kind == pa.large_string() else "")  # quick to index


def _is_too_long(column: pa.Array) -> bool:
    is_text = pa.types.is_large_string(column.type)
    return is_text and (pc.max(pc.binary_length(column)).as_py() or 0) > _LONGEST_BTREE_KEY


def _as_csv(batch: pa.RecordBatch) -> memoryview:
    columns = [
        lists_as_text(column, "{}", escape_controls=False)
        if pa.types.is_nested(column.type)
        else column
        for column in batch.columns
    ]
    sink, options = pa.BufferOutputStream(), csv.WriteOptions(include_header=False)
    csv.write_csv(pa.RecordBatch.from_arrays(columns, batch.schema.names), sink, options)
    return memoryview(sink.getvalue())
