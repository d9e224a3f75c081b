"""The text and graph jobs in DuckDB: python -m benchmarks.peers.sql JOB SOURCE RESULT

Words are split at spaces and ids are read as integers, which is all that the generated inputs need
and is DuckDB's fastest way. Lists of ids are then in the order of numbers, not of bytes.
"""

import sys
import tempfile

import duckdb

_QUERIES = """queries AS (
    SELECT string_split(line, ' ') AS words FROM read_csv($source, columns = {line: 'VARCHAR'},
        delim = '\t', quote = '', header = false, auto_detect = false))"""
_EDGES = """edges AS (
    FROM read_csv($source, columns = {a: 'INTEGER', b: 'INTEGER'},
        delim = '\t', header = false, auto_detect = false))"""

JOBS = {
    "WordCount": f"""WITH {_QUERIES}
        SELECT word, count(*) AS n FROM (SELECT unnest(words) AS word FROM queries)
        GROUP BY word ORDER BY n DESC, word""",
    "TopTerms": f"""WITH {_QUERIES}
        SELECT word, count(*) AS n FROM (SELECT unnest(words) AS word FROM queries)
        GROUP BY word ORDER BY n DESC, word LIMIT 1000""",
    "ImportantTokens": f"""WITH {_QUERIES}
        SELECT word, if(count(*) >= 2, 'IMPORTANT', 'REGULAR')
        FROM (SELECT unnest(list_distinct(words)) AS word FROM queries)
        GROUP BY word ORDER BY word""",
    "PseudoSynonyms": f"""WITH {_QUERIES},
        uses AS MATERIALIZED (
            SELECT DISTINCT unnest(words[:-3]) AS l, unnest(words[2:-2]) AS word,
                unnest(words[3:]) AS r
            FROM queries WHERE len(words) >= 3)
        SELECT x.word, y.word, count(*) AS n
        FROM uses x JOIN uses y ON x.l = y.l AND x.r = y.r AND x.word < y.word
        GROUP BY ALL HAVING n >= 2 ORDER BY 1, 2""",
    "IncomingLinks": f"""WITH {_EDGES}
        SELECT b, array_to_string(list_sort(list(a)), ' ') FROM (SELECT DISTINCT a, b FROM edges)
        GROUP BY b ORDER BY b""",
    # Each triangle is found once, from its corner with the fewest friends.
    "MutualFriends": f"""WITH {_EDGES},
        friends AS MATERIALIZED (
            SELECT DISTINCT least(a, b) AS a, greatest(a, b) AS b FROM edges WHERE a <> b),
        degrees AS MATERIALIZED (
            SELECT node, count(*) AS d FROM (SELECT unnest([a, b]) AS node FROM friends)
            GROUP BY node),
        upward AS MATERIALIZED (
            SELECT if(x.d <= y.d, a, b) AS low, if(x.d <= y.d, b, a) AS high
            FROM friends JOIN degrees x ON x.node = a JOIN degrees y ON y.node = b),
        triangles AS (
            SELECT x.low AS c, x.high AS a, y.high AS b
            FROM upward x JOIN upward y ON x.low = y.low AND x.high < y.high
            SEMI JOIN friends ON friends.a = x.high AND friends.b = y.high),
        sides AS (
            SELECT unnest([a, least(a, c), least(b, c)]) AS one,
                unnest([b, greatest(a, c), greatest(b, c)]) AS other, unnest([c, b, a]) AS third
            FROM triangles)
        SELECT one, other, array_to_string(list_sort(list(third)), ' ') FROM sides
        GROUP BY one, other ORDER BY one, other""",
}


def main(job: str, source: str, result: str) -> None:
    with tempfile.TemporaryDirectory() as spill:
        database = duckdb.connect(config={"temp_directory": spill})
        copy = f"COPY ({JOBS[job]}) TO $result (HEADER false, DELIMITER '\t', QUOTE '')"
        database.execute(copy, {"source": source, "result": result})


if __name__ == "__main__":
    main(*sys.argv[1:])
