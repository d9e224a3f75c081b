"""AlsoViewed on a generated log, beside DuckDB and record-at-a-time mrjob."""

from pathlib import Path

from benchmarks.harness import Bench, Measured
from benchmarks.inputs.logs import write_log
from benchmarks.slices import record_at_a_time


def beside_duckdb(bench: Bench, case: str, lines: int) -> tuple[Path, Measured]:
    log = bench.input(f"access-{lines}.log", lambda path: write_log(path, lines, bench.seed))
    theirs = bench.scratch / "peer.tsv"
    peer = {"DuckDB": bench.time(bench.peer("also_viewed", log, theirs))}
    ours = bench.compare(case, bench.workflow("AlsoViewed", log), peer)
    if pairs_in(bench.out / "also_viewed.tsv") != pairs_in(theirs):
        raise AssertionError("AlsoViewed and DuckDB disagree")
    return log, ours


def pairs_in(path: Path) -> list[tuple[str, ...]]:
    rows = (line.split("\t") for line in path.read_text().splitlines())
    return [(page, other, common) for page, other, _, _, common in rows]


def run(bench: Bench) -> None:
    log, ours = beside_duckdb(bench, "2.2 million lines, 510 MB", 2_200_000)
    slow = record_at_a_time(bench, "by_record_rows", "AlsoViewed", log, 12_000_000)
    bench.compare("The same, beside plain mrjob", ours, slow)
    bench.compare(
        "The same, `--memory 400M`", bench.workflow("AlsoViewed", log, "--memory", "400M")
    )
    beside_duckdb(bench, "20,000 lines", 20_000)
