"""UserStats in DuckDB: `python -m benchmarks.peers.user_stats merged|plain RATINGS OUT.tsv`.

`merged` counts a repeated user and item once, as we do. `plain` trusts that there is none.
"""

import sys

import duckdb

RATINGS = """read_csv($ratings, delim = ' ', auto_detect = false,
    columns = {customer: 'BIGINT', item: 'BIGINT', value: 'DOUBLE'})"""
ROWS = {
    "plain": RATINGS,
    "merged": f"(SELECT customer, item, avg(value) AS value FROM {RATINGS} GROUP BY ALL)",
}
QUERY = """COPY (SELECT customer, count(*), round(avg(value), 4) FROM {} GROUP BY 1 ORDER BY 1)
    TO $out (DELIMITER '\t', HEADER false)"""

if __name__ == "__main__":
    duckdb.execute(QUERY.format(ROWS[sys.argv[1]]), {"ratings": sys.argv[2], "out": sys.argv[3]})
