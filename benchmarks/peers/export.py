"""Load a Parquet file into a table, and index its first column: export.py PEER FILE URL."""

import sys

import pyarrow.parquet as pq

INDEX = "CREATE INDEX peer_by_item ON peer (item)"


def with_pandas(file: str, url: str) -> None:
    import sqlite3

    import pandas as pd

    with sqlite3.connect(url.removeprefix("sqlite:///")) as connection:
        pd.read_parquet(file).to_sql("peer", connection, if_exists="replace", index=False)
        connection.execute(INDEX)


def with_adbc(file: str, url: str) -> None:
    if url.startswith("sqlite"):
        from adbc_driver_sqlite.dbapi import connect
    else:
        from adbc_driver_postgresql.dbapi import connect

    with connect(url.removeprefix("sqlite:///")) as connection, connection.cursor() as cursor:
        cursor.adbc_ingest("peer", pq.ParquetFile(file).read(), mode="replace")
        cursor.execute(INDEX)
        connection.commit()


def with_pymongo(file: str, url: str) -> None:
    import pymongo

    collection = pymongo.MongoClient(url).get_default_database().peer
    collection.drop()
    for batch in pq.ParquetFile(file).iter_batches():
        collection.insert_many(batch.to_pylist(), ordered=False)
    collection.create_index("item")


if __name__ == "__main__":
    peer, *arguments = sys.argv[1:]
    {"pandas": with_pandas, "adbc": with_adbc, "pymongo": with_pymongo}[peer](*arguments)
