"""All seven tag lists, beside two libraries' top-k sparse products."""

import os
from pathlib import Path

from benchmarks.harness import Bench
from benchmarks.inputs.tags import write_bookmarks, write_grown

PEERS = ("similaripy", "sparse_dot_topn")


def bookmarks(bench: Bench) -> tuple[str, Path]:
    name = "delicious-2k-part"
    real = Path(os.environ.get("ALSOLIKED_TEST_DATA", ""), name, "user_taggedbookmarks.dat")
    if real.exists():
        return name, real.resolve()
    return "made-up", bench.input("bookmarks.tsv", lambda p: write_bookmarks(p, bench.seed))


def run(bench: Bench) -> None:
    name, small = bookmarks(bench)
    large = bench.input(f"{name}-tags-x5.tsv", lambda p: write_grown(p, small, 5, bench.seed))
    for case, source in {name: small, f"{name} grown": large}.items():
        peers = {peer: bench.time(bench.peer("tags", peer, source, bench.out)) for peer in PEERS}
        rows = source.read_bytes().count(b"\n") - 1
        ours = bench.workflow("TagRecommendations", source)
        bench.compare(f"{case}, {rows:,} assignments", ours, peers)
    bench.compare("The same again, nothing changed", bench.time(ours, fresh=False))
    bench.compare(f"`EvaluateTags` on {name}", bench.workflow("EvaluateTags", small))
