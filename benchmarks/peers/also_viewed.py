"""AlsoViewed in DuckDB: `python -m benchmarks.peers.also_viewed LOG OUT.tsv`.

Its rules are only those that the generated log needs, and it keeps no rejects.
"""

import sys

import duckdb

QUERY = r"""
COPY (
    WITH views AS MATERIALIZED (
        SELECT DISTINCT
            hash(CASE WHEN name = '-' THEN host || agent ELSE name END) AS visitor,
            regexp_replace(split_part(request, ' ', 2), '&(utm_\w+|gclid)=[^&]*', '', 'g') AS page
        FROM read_csv($log, delim = ' ', quote = '"', escape = '\', auto_detect = false, columns = {
            host: 'TEXT', ident: 'TEXT', name: 'TEXT', time: 'TEXT', zone: 'TEXT', request: 'TEXT',
            status: 'INT', bytes: 'TEXT', referer: 'TEXT', agent: 'TEXT'})
        WHERE starts_with(request, 'GET ') AND (status BETWEEN 200 AND 299 OR status = 304)
            AND NOT regexp_matches(request, '\.(jpg|png|gif|js|css)[ ?]')
            AND NOT contains(agent, 'bot')
    ), pages AS MATERIALIZED (
        SELECT page, count(*) AS n, (row_number() OVER (ORDER BY page))::INT AS id
        FROM views GROUP BY page
    ), numbered AS MATERIALIZED (
        SELECT visitor, id FROM views JOIN pages USING (page)
    ), pairs AS (
        SELECT a.id AS a, b.id AS b, count(*) AS common
        FROM numbered a JOIN numbered b ON a.visitor = b.visitor AND a.id <> b.id
        GROUP BY ALL HAVING common >= 2
    )
    SELECT a.page, b.page, round(common / a.n, 6),
        round(common * (SELECT count(DISTINCT visitor) FROM views) / (a.n * b.n), 6) AS lift, common
    FROM pairs JOIN pages a ON a.id = pairs.a JOIN pages b ON b.id = pairs.b
    WHERE lift > 1
    QUALIFY row_number() OVER (PARTITION BY a.id ORDER BY common DESC, b.id) <= 25
    ORDER BY a.id, common DESC, b.id
) TO $out (DELIMITER '\t', HEADER false)
"""

if __name__ == "__main__":
    duckdb.execute(QUERY, {"log": sys.argv[1], "out": sys.argv[2]})
