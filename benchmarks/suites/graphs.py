"""The graph workflows on generated edge lists, beside DuckDB, SciPy, igraph and plain mrjob."""

from pathlib import Path

from benchmarks.harness import Bench, Measured
from benchmarks.inputs.graphs import write_edges
from benchmarks.slices import record_at_a_time

# Each workflow's result and library, and the bytes that the record-at-a-time version is timed on.
WORKFLOWS = {
    "IncomingLinks": ("incoming_links.tsv", "SciPy", 4_000_000),
    "MutualFriends": ("mutual_friends.tsv", "igraph", 500_000),
}


def edges(bench: Bench, count: int) -> Path:
    return bench.input(f"edges-{count}.txt", lambda path: write_edges(path, bench.seed, count))


def beside_peers(bench: Bench, name: str, source: Path, case: str) -> Measured:
    result, library, _ = WORKFLOWS[name]
    modules = {"DuckDB": "sql", library: "graphs"}
    peers = {
        peer: bench.time(bench.peer(module, name, source, bench.scratch / peer))
        for peer, module in modules.items()
    }
    ours = bench.compare(f"{name}, {case}", bench.workflow(name, source), peers)
    # The peers order ids as numbers, so their results are the same bytes in another order.
    if {(bench.scratch / peer).stat().st_size for peer in peers} != {
        (bench.out / result).stat().st_size
    }:
        raise AssertionError(f"{name} and its peers disagree")
    return ours


def run(bench: Bench) -> None:
    for name, count in {"IncomingLinks": 32_000_000, "MutualFriends": 10_000_000}.items():
        source = edges(bench, count)
        ours = beside_peers(bench, name, source, f"{count // 10**6} million edges")
        slow = record_at_a_time(bench, "by_record", name, source, WORKFLOWS[name][2])
        bench.compare("The same, beside plain mrjob", ours, slow)
        bench.compare("The same, `--memory 600M`", bench.workflow(name, source, "--memory", "600M"))
    for name in WORKFLOWS:
        beside_peers(bench, name, edges(bench, 100_000), "100,000 edges")
