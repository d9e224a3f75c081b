"""RelatedArtists on the Audioscrobbler shape, beside three libraries' cosine."""

import os
from pathlib import Path

from benchmarks.harness import Bench, Measured, measure
from benchmarks.inputs.ratings import write_ratings

COSINE_PEERS = ("similaripy", "implicit", "sparse_dot_topn")
_OTHER_COMMANDS = [
    ["RelatedItems", "--measure", "ease"],
    ["RelatedItems", "--measure", "auto"],
    ["RecommendItems", "--measure", "cosine"],
    ["EvaluateRelated"],
]


def ratings(bench: Bench, shape: str, scale: float = 1.0) -> Path:
    return bench.input(
        f"{shape}-{scale:g}.txt", lambda p: write_ratings(p, shape, bench.seed, scale)
    )


def cosine_peers(bench: Bench, source: Path, *options: object) -> dict[str, Measured]:
    commands = {
        name: bench.peer("related", name, source, bench.out / "peer.tsv", *options)
        for name in COSINE_PEERS
    }
    return {name: bench.time(command) for name, command in commands.items()}


def run(bench: Bench) -> None:
    plays = ratings(bench, "audioscrobbler")
    ours = bench.workflow("RelatedArtists", plays)
    first = measure(ours, {"NUMBA_CACHE_DIR": str(bench.scratch / "no-kernels-yet")})
    peers = cosine_peers(bench, plays)
    bench.compare("Pearson, 17.9 million rows", ours, peers)
    bench.compare("The same again, nothing changed", bench.time(ours, fresh=False))
    bench.compare("The very first run, which compiles", first)
    bench.compare("Cosine, 17.9 million rows", [*ours, "--measure", "cosine"], peers)

    small = ratings(bench, "audioscrobbler", 0.005)
    on_small = bench.workflow("RelatedArtists", small)
    bench.compare("Pearson, 90,000 rows", on_small, cosine_peers(bench, small))
    middling = ratings(bench, "audioscrobbler", 0.05)
    pearson_peers = {
        name: bench.time(bench.peer("related", name, middling, bench.out / "peer.tsv"))
        for name in ("duckdb", "surprise")
    }
    on_middling = bench.workflow("RelatedArtists", middling)
    bench.compare("Pearson beside the peers' Pearson, 900,000 rows", on_middling, pearson_peers)
    for workflow, *options in _OTHER_COMMANDS:
        for size, source in {"90,000": small, "17.9 million": plays}.items():
            command = bench.workflow(workflow, source, "--scale", "log", *options)
            bench.compare(f"`{' '.join([workflow, *options])}`, {size} rows", command)
    if data := os.environ.get("ALSOLIKED_TEST_DATA"):
        source, names = f"{data}/lastfm-2k/user_artists.dat", f"{data}/lastfm-2k/artists.dat"
        bench.compare(
            "lastfm-2k with names", bench.workflow("RelatedArtists", source, "--names", names)
        )
