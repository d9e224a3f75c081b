"""`alsoliked export` to real servers, beside the usual ways to load a Parquet file."""

from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import BIN, Bench
from tests.operations import servers

PEERS = {
    "SQLite": ("pandas", "adbc"),
    "PostgreSQL": ("adbc",),
    "MongoDB": ("pymongo",),
}


def publish(out: Path, rows: int, seed: int) -> object:
    from tests.operations.made_up import lists_table, publish_tables

    return publish_tables(out, {"related_items": lists_table(rows, seed)})


def run(bench: Bench) -> None:
    with ExitStack() as running:
        urls = {"SQLite": f"sqlite:///{bench.out}/lists.db"}
        if servers.initdb():
            urls["PostgreSQL"] = running.enter_context(servers.postgresql())
        if servers.mongod():
            urls["MongoDB"] = running.enter_context(servers.mongodb()).format("bench")
        for rows in (1_000_000, 10_000):
            out = bench.scratch / str(rows)
            with ProcessPoolExecutor(1) as pool:  # or each command would inherit our peak memory
                folder = pool.submit(publish, out, rows, bench.seed).result()
            for kind, url in urls.items():
                peers = {
                    name: bench.time(
                        bench.peer("export", name, folder / "related_items.parquet", url)
                    )
                    for name in PEERS[kind]
                }
                ours = [BIN / "alsoliked", "export", out, url]
                bench.compare(f"{kind}, {rows:,} rows", ours, peers)
