import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import luigi
import pyarrow as pa
import pytest

from tasks.database_url import Address
from tests.operations.made_up import lists_table, publish_tables
from tests.operations.scenes import publish, ratings
from tests.operations.servers import LOGIN, PASSWORD, SECRET_PARTS, free_port
from workflow import Export, RelatedItems

TABLE, LEDGER = "related_items", "alsoliked_exports"
ODD = [
    "007",
    "7.0",
    "NULL",
    "",
    "Björk 🎸",
    'a "b", c',
    "\\.",
    "\\N\\",
    "x\ny\r\tz",
    "'); --",
    "$a.b",
]


def export(space, database, *options):
    return space.json("export", space.out, database.url, *options)


def test_the_table_is_the_result_and_loses_yesterdays_rows(space, database):
    for top in (3, 1):
        publish(space, 1, top=top)
        (report,) = export(space, database)
        assert database.rows(TABLE) == space.parquet(f"{TABLE}.parquet")
        assert report["rows"] == database.count(TABLE) == 8 * top
    assert database.tables() == {TABLE, LEDGER}


def test_any_result_arrives_unchanged_and_indexed(space, database):
    count = len(ODD)
    table = pa.table(
        {
            "user": ODD,
            "item": ["x" * 9000 + os.urandom(4000).hex(), *ODD[1:]],
            "score": [0.1 + 0.2, 1e-300, -1.5e300, None, *map(float, range(count - 4))],
            "order": pa.array([4_000_000_000, None, *range(count - 2)], pa.uint32()),
            "name": [None, *ODD[1:]],
            "good": [True, False, *[None] * (count - 2)],
            "friends": [ODD, [], *([text] for text in ODD[2:])],
            "coordinates": [[at / 3, -1e-9] for at in range(count)],
        }
    )
    publish_tables(space.out, {"tag_recommendations/bm25-user": table, "none": table[:0]})
    export(space, database)
    name = "tag_recommendations_bm25_user"
    rows = database.rows(name)
    if database.url.startswith("sqlite"):
        rows = [(*row[:6], *map(json.loads, row[6:])) for row in rows]
    assert rows == [tuple(row.values()) for row in table.to_pylist()]
    assert database.rows("none") == []
    assert [database.uses_index(name, c) for c in ("user", "item", "name")] == [True, True, False]


def test_only_our_own_tables_are_replaced_or_dropped(space, database):
    small = lists_table(50)
    publish_tables(space.out, {TABLE: small, "second": small})
    database.add_own(TABLE)
    refusal = space.alsoliked("export", space.out, database.url)
    assert (refusal.status, "--prefix" in refusal.error) == (2, True)
    export(space, database, "--prefix", "new_")
    assert database.rows(TABLE) == [("mine",)]

    export(space, database, "--replace")
    publish_tables(space.out, {TABLE: small})
    export(space, database)
    assert database.tables() == {TABLE, f"new_{TABLE}", "new_second", LEDGER}
    assert database.count(TABLE) == 50


def test_a_reader_always_finds_a_whole_table(space, database):
    sizes, seen, over = (40_000, 500, 35_000), [], threading.Event()
    for size in sizes:
        publish_tables(space.folder / str(size), {TABLE: lists_table(size)})
    space.json("export", "500", database.url)

    def read():
        while not over.wait(0.003):
            seen.append(database.count(TABLE))
        seen.append(database.count(TABLE))

    with ThreadPoolExecutor() as pool:
        reader = pool.submit(read)
        try:
            for size in sizes:
                space.json("export", size, database.url)
        finally:
            over.set()
        reader.result()
    assert (set(seen) <= set(sizes), seen[-1], len(seen) > 3) == (True, sizes[-1], True)


KILLED_EXPORT = """
import os, sys
from tasks.database_url import Address
from tasks.export import export
from tasks.published import all_published

def advance(share, done=[]):
    done.append(share)
    if sum(done) > 0.99:
        os.kill(os.getpid(), 9)

export(all_published(sys.argv[1]), Address.parse(sys.argv[2]), advance=advance)
"""


def test_a_killed_export_leaves_yesterday_whole(space, database):
    publish_tables(space.out, {TABLE: lists_table(100)})
    export(space, database)
    yesterday = database.rows(TABLE)
    publish_tables(space.out, {TABLE: lists_table(34_000)})
    killed = subprocess.run([sys.executable, "-c", KILLED_EXPORT, space.out, database.url])
    assert killed.returncode == -signal.SIGKILL
    assert database.rows(TABLE) == yesterday
    export(space, database)
    assert (database.count(TABLE), database.tables()) == (34_000, {TABLE, LEDGER})


def test_the_task_runs_whenever_the_database_is_behind(space, database):
    def ran():
        return space.run("Export", url=database.url).ran

    publish(space, 1)
    first = space.parquet(f"{TABLE}.parquet")
    assert [ran(), ran()] == [["Export"], []]
    publish(space, 2)
    assert ran() == ["Export"]
    space.json("rollback", space.out)
    assert (ran(), database.rows(TABLE)) == (["Export"], first)
    database.drop(TABLE)
    assert (ran(), database.rows(TABLE)) == (["Export"], first)


def test_an_export_can_follow_a_workflow_in_python(space, sqlite):
    lists = RelatedItems(source=space.write("rows.tsv", ratings(1)), out=space.out)
    assert luigi.build([Export.after(lists, sqlite.url)])
    assert sqlite.rows(TABLE) == space.parquet(f"{TABLE}.parquet")


def test_postgresql_keeps_grants_and_views_and_serves_old_snapshots(space, postgresql):
    publish_tables(space.out, {TABLE: lists_table(50)})
    export(space, postgresql)
    postgresql.ask(f"""CREATE ROLE "Web shop"; GRANT SELECT ON {TABLE} TO "Web shop" """)
    postgresql.ask("ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC")
    postgresql.ask(f"CREATE VIEW best WITH (security_barrier) AS SELECT item FROM {TABLE}")
    grants = f"SELECT unnest(relacl)::text FROM pg_class WHERE relname = '{TABLE}' ORDER BY 1"
    before = postgresql.ask(grants)
    publish_tables(space.out, {TABLE: lists_table(75)})
    with postgresql.connect() as early:
        early.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        export(space, postgresql)
        assert early.execute(f"SELECT count(*) FROM {TABLE}").fetchone() == (75,)
    assert (postgresql.count("best"), postgresql.ask(grants)) == (75, before)
    options = postgresql.ask("SELECT reloptions FROM pg_class WHERE relname = 'best'")
    assert options == [(["security_barrier=true"],)]

    postgresql.ask(f"ALTER TABLE {TABLE} ENABLE ROW LEVEL SECURITY")
    assert "row-level security" in space.alsoliked("export", space.out, postgresql.url).error


def test_postgresql_gives_way_to_an_open_transaction(space, postgresql, monkeypatch):
    publish_tables(space.out, {TABLE: lists_table(50)})
    export(space, postgresql)
    publish_tables(space.out, {TABLE: lists_table(75)})
    with postgresql.connect() as slow, ThreadPoolExecutor() as pool:
        slow.execute(f"BEGIN; SELECT * FROM {TABLE}")
        with monkeypatch.context() as patch:
            patch.setattr("tasks.export.postgresql.SWAP_SECONDS", 0.5)
            assert "left open" in space.alsoliked("export", space.out, postgresql.url).error
        waiting = pool.submit(export, space, postgresql)
        for _ in range(5):
            time.sleep(0.1)
            assert postgresql.count(TABLE) == 50
        slow.execute("COMMIT")
        waiting.result()
    assert postgresql.count(TABLE) == 75


@pytest.mark.parametrize("kind", ["postgresql", "mongodb"])
def test_a_password_works_from_anywhere_and_shows_nowhere(space, kind, request, monkeypatch):
    url = request.getfixturevalue(kind).url
    publish_tables(space.out, {TABLE: lists_table(50)})
    bare, joint = url.replace(LOGIN, "owner"), "&" if "?" in url else "?"
    nobody = f"{kind}://{LOGIN}@127.0.0.1:{free_port()}/x"
    outcomes = [
        (0, space.alsoliked("export", space.out, url.replace(LOGIN, f"owner:{PASSWORD}"))),
        (0, space.alsoliked("export", space.out, f"{bare}{joint}password={LOGIN[6:]}")),
        (0, space.attempt("Export", url=url, prefix="b_", log_level="DEBUG")),
        (1, space.attempt("Export", url=url.replace("hunter2", "hunter2x"))),
        (1, space.alsoliked("export", space.out, url.replace("127.0.0.1:", "127.0.0.1:x"))),
        (1, space.alsoliked("export", space.out, f"{nobody}?serverSelectionTimeoutMS=50")),
        (2, space.alsoliked("export", space.out, f"x{url}")),
        (2, space.alsoliked("export", space.out, bare, url)),
        (3, space.alsoliked("export", "nowhere", url)),
        (2, space.alsoliked("export", url, url)),
    ]
    monkeypatch.setenv("ALSOLIKED_DB_PASSWORD", PASSWORD)
    outcomes.append((0, space.alsoliked("export", space.out, bare)))
    assert [outcome.status for _, outcome in outcomes] == [status for status, _ in outcomes]
    task = Export(out=space.out, url=url)
    shown = f"{outcomes} {task} {task.task_id} {task.to_str_params()} {task.url!r}"
    assert not [word for word in (*SECRET_PARTS, "Traceback") if word in shown]


@pytest.mark.parametrize(
    ("text", "url", "secrets"),
    [
        ("postgres://me:a%20b@host:1/db?x=1", "postgres://me@host:1/db?x=1", {"password": "a b"}),
        (
            "postgresql://host:1/db?password=a@b&x=1",
            "postgresql://host:1/db?x=1",
            {"password": "a@b"},
        ),
        ("postgresql://[::1]:1/db?user=a@b", "postgresql://[::1]:1/db?user=a@b", {}),
        ("postgresql://me@host:1/db", "postgresql://me@host:1/db", {}),
        ("mongodb://me:p:/@@a:1,b:2/db", "mongodb://me@a:1,b:2/db", {"password": "p:/@"}),
        ("sqlite:///a.db", "sqlite:////srv/a.db", {}),
        ("sqlite:////var/a?.db", "sqlite:////var/a?.db", {}),
    ],
)
def test_urls(text, url, secrets):
    address = Address.parse(text, "/srv")
    assert (address.url, dict(address.secrets)) == (url, secrets)


def test_sqlite_faults_are_told_plainly(space):
    publish(space, 1)
    before = space.write("notes.txt", "not a database " * 100).read_bytes()
    assert "not a database" in space.alsoliked("export", "out", "sqlite:///notes.txt").error
    assert (space.folder / "notes.txt").read_bytes() == before
    assert "four slashes" in space.alsoliked("export", "out", "sqlite:///srv/a.db").error
    assert "--prefix" in space.alsoliked("export", "out", "sqlite:///a", "--prefix", 'a"b').error
