"""One item's list from the Parquet twin, by DuckDB: python -m benchmarks.peers.lookup FILE ID"""

import sys

import duckdb

if __name__ == "__main__":
    for row in duckdb.execute("FROM read_parquet(?) WHERE item = ?", sys.argv[1:]).fetchall():
        print(*row, sep="\t")
