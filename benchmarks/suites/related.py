"""RelatedArtists on the Audioscrobbler shape, beside three libraries' cosine."""

import os
from pathlib import Path

from benchmarks.harness import Bench, Measured, measure
from benchmarks.inputs.ratings import write_ratings

COSINE_PEERS = ("similaripy", "implicit", "sparse_dot_topn")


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
    if data := os.environ.get("ALSOLIKED_TEST_DATA"):
        source, names = f"{data}/lastfm-2k/user_artists.dat", f"{data}/lastfm-2k/artists.dat"
        bench.compare(
            "lastfm-2k with names", bench.workflow("RelatedArtists", source, "--names", names)
        )
