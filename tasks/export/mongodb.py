"""MongoDB: inserts into a new collection, which is then renamed over the old one."""

import secrets
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

import pymongo
from pymongo.errors import OperationFailure, PyMongoError

from mr.errors import RunError, UsageError
from tasks.database_url import Address
from tasks.export.database import LEDGER, Advance, Database
from tasks.export.tables import POSITION, Table

_DRAFT_MARK = ".alsoliked_draft_"
_WRITERS = 3


class Mongodb(Database):
    errors = (PyMongoError, ValueError)  # the client's word for a wrong port

    def __init__(self, address: Address) -> None:
        options: dict[str, Any] = address.credentials()
        if "@" not in address.url:  # the environment's password is for a URL that names a user
            options.pop("password", None)
        self._client: Any = pymongo.MongoClient(address.url, appname="alsoliked", **options)
        try:
            self._database = self._client.get_default_database()
        except pymongo.errors.ConfigurationError:
            self._client.close()
            raise UsageError(f"{address} names no database: mongodb://HOST/DATABASE.") from None
        self._drafts: dict[str, Any] = {}

    def tables(self) -> set[str]:
        return set(self._database.list_collection_names())

    def ledger(self) -> dict[str, dict[str, Any]]:
        return {entry["_id"]: entry for entry in self._database[LEDGER].find()}

    @contextmanager
    def exporting(self) -> Iterator[None]:
        try:
            yield
        finally:
            with suppress(PyMongoError), pymongo.timeout(5):
                for draft in self._drafts.values():
                    draft.drop()

    def replace(self, tables: Sequence[Table], obsolete: Sequence[str], advance: Advance) -> None:
        names, ledger = {*obsolete, *(table.name for table in tables)}, self._database[LEDGER]
        drafts = [name for name in self.tables() if _DRAFT_MARK in name]
        abandoned = [name for name in drafts if name.partition(_DRAFT_MARK)[0] in names]
        for name in abandoned:
            self._database.drop_collection(name)
        for table in tables:
            self._load(table, advance)
        for table in tables:
            key, entry = {"_id": table.name}, table.ledger_entry()
            # Claimed first, so that an export killed after the renaming still owns its table.
            ledger.replace_one(key, entry | {"version": None}, upsert=True)
            self._drafts[table.name].rename(table.name, dropTarget=True)
            del self._drafts[table.name]
            ledger.replace_one(key, entry)
        for name in abandoned:  # a killed export's last inserts can bring its draft back
            self._database.drop_collection(name)
        for name in obsolete:
            self._database.drop_collection(name)
            ledger.delete_one({"_id": name})

    def _load(self, table: Table, advance: Advance) -> None:
        name = f"{table.name}{_DRAFT_MARK}{secrets.token_hex(4)}"
        draft = self._drafts[table.name] = self._database.create_collection(name)
        names = ["_id" if name == POSITION else name for name in table.schema.names]
        pending: deque[Future[Any]] = deque()
        with ThreadPoolExecutor(_WRITERS) as pool:
            for batch in table.batches():
                documents = batch.rename_columns(names).to_pylist()
                pending.append(pool.submit(draft.insert_many, documents, ordered=False))
                if len(pending) >= _WRITERS:
                    pending.popleft().result()
                advance(len(batch))
            for insertion in pending:
                insertion.result()
        # With _id in the index, a list comes back in order without a sort.
        draft.create_indexes([pymongo.IndexModel([column, "_id"]) for column in table.indexed])
        if draft.estimated_document_count() != table.rows:
            raise RunError(f"Another export of {table.name} began meanwhile, so this one gave way.")

    def close(self) -> None:
        self._client.close()

    @staticmethod
    def reason(error: Exception) -> str:
        """Without the dump of the server's reply or of the client's state."""
        details = (error.details or {}) if isinstance(error, OperationFailure) else {}
        first = (details.get("writeErrors") or [details])[0]
        return str(first.get("errmsg") or error).partition(" (configured timeouts")[0]
