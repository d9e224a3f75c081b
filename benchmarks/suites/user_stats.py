"""UserStats on the Netflix shape, beside DuckDB and record-at-a-time mrjob."""

from pathlib import Path

import numpy as np
import pyarrow.compute as pc
from pyarrow import csv

from benchmarks.harness import Bench, Measured
from benchmarks.inputs.ratings import SHAPES, block
from benchmarks.slices import record_at_a_time

_DRAWN_USERS = 5_000


def write_customers(path: Path, users: int, seed: int) -> None:
    """Drawing is slow, so further customers repeat the first ones' ratings."""
    drawn = min(users, _DRAWN_USERS)
    rows = block(SHAPES["netflix"], 0, drawn, np.random.default_rng(seed))
    with open(path, "wb") as out:
        for first in range(0, users, drawn):
            copy = rows.set_column(0, "user", pc.add(rows["user"], first))
            csv.write_csv(copy, out, csv.WriteOptions(include_header=False, delimiter=" "))


def ratings(bench: Bench, users: int) -> Path:
    return bench.input(f"customers-{users}.txt", lambda p: write_customers(p, users, bench.seed))


def duckdb(bench: Bench, how: str, source: Path) -> dict[str, Measured]:
    return {"DuckDB": bench.time(bench.peer("user_stats", how, source, bench.scratch / "peer.tsv"))}


def run(bench: Bench) -> None:
    large, small = ratings(bench, 155_000), ratings(bench, 500)
    command = bench.workflow("UserStats", large)
    ours = bench.compare("Ratings, 500 MB", command, duckdb(bench, "merged", large))
    mine, theirs = map(np.loadtxt, (bench.out / "user_stats.tsv", bench.scratch / "peer.tsv"))
    np.testing.assert_allclose(mine[mine[:, 0].argsort()], theirs, atol=1.1e-4)
    bench.compare("The same, if the peer ignores repeats", ours, duckdb(bench, "plain", large))
    slow = record_at_a_time(bench, "by_record_rows", "UserStats", large, 4_000_000)
    bench.compare("The same, beside plain mrjob", ours, slow)
    bench.compare("The same, `--memory 400M`", [*command, "--memory", "400M"])
    on_small = bench.workflow("UserStats", small)
    bench.compare("Ratings, 1.5 MB", on_small, duckdb(bench, "merged", small))
