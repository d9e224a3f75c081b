import platform
import secrets
import sqlite3
from contextlib import closing

import pytest

from tests.clusters.needs import needs
from tests.operations import servers


class Sql:
    def __init__(self, url, connect):
        self.url, self.connect = url, connect

    def ask(self, statement):
        with closing(self.connect()) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def rows(self, table):
        return [row[:-1] for row in self.ask(f"SELECT * FROM {table} ORDER BY position")]

    def count(self, table):
        return self.ask(f"SELECT count(*) FROM {table}")[0][0]

    def add_own(self, table):
        self.ask(f"CREATE TABLE {table} AS SELECT 'mine' AS note, 1 AS position")

    def drop(self, table):
        self.ask(f"DROP TABLE {table}")


class Sqlite(Sql):
    def tables(self):
        return {name for (name,) in self.ask("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def uses_index(self, table, column):
        return "INDEX" in str(
            self.ask(f"EXPLAIN QUERY PLAN SELECT * FROM {table} WHERE {column}=''")
        )


class Postgresql(Sql):
    def tables(self):
        listed = self.ask("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        return {name for (name,) in listed}

    def uses_index(self, table, column):
        with self.connect() as connection:
            connection.execute("SET enable_seqscan = off")
            plan = connection.execute(f"""EXPLAIN SELECT * FROM {table} WHERE "{column}" = ''""")
            return "Index" in str(plan.fetchall())


class Mongodb:
    def __init__(self, url, database):
        self.url, self.database = url, database

    def rows(self, table):
        return [tuple(row.values())[1:] for row in self.database[table].find().sort("_id")]

    def count(self, table):
        from pymongo.errors import OperationFailure

        try:
            return self.database[table].count_documents({})
        except OperationFailure as error:
            if error.code != 175:  # QueryPlanKilled: it was under way during the swap
                raise
            return self.count(table)

    def add_own(self, table):
        self.database[table].insert_one({"note": "mine"})

    def drop(self, table):
        self.database.drop_collection(table)

    def tables(self):
        return set(self.database.list_collection_names())

    def uses_index(self, table, column):
        plan = self.database[table].find({column: ""}).explain()["queryPlanner"]["winningPlan"]
        return "IXSCAN" in str(plan)


@pytest.fixture(scope="session")
def postgresql_server():
    needs(modules=["psycopg"], missing=[] if servers.initdb() else ["PostgreSQL"])
    with servers.postgresql("-c", "fsync=off") as url:
        yield url


@pytest.fixture(scope="session")
def mongodb_server():
    if not servers.mongod() and platform.machine() in ("aarch64", "arm64"):
        pytest.skip("there is no MongoDB for this processor")
    needs(modules=["pymongo"], missing=[] if servers.mongod() else ["MongoDB"])
    with servers.mongodb() as url:
        yield url


@pytest.fixture
def sqlite(tmp_path):
    path = tmp_path / "lists.db"
    return Sqlite(f"sqlite:///{path}", lambda: sqlite3.connect(path, isolation_level=None))


@pytest.fixture
def postgresql(postgresql_server):
    import psycopg

    name = f"test_{secrets.token_hex(4)}"
    with psycopg.connect(postgresql_server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    url = postgresql_server.removesuffix("postgres") + name
    return Postgresql(url, lambda: psycopg.connect(url, autocommit=True))


@pytest.fixture
def mongodb(mongodb_server):
    import pymongo

    url = mongodb_server.format(f"test_{secrets.token_hex(4)}")
    with pymongo.MongoClient(url) as client:
        yield Mongodb(url, client.get_default_database())


@pytest.fixture(params=["sqlite", "postgresql", "mongodb"])
def database(request):
    return request.getfixturevalue(request.param)
