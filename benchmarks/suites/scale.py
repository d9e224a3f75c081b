"""Ten times the Audioscrobbler shape within a memory budget."""

import filecmp

from benchmarks.harness import Bench
from benchmarks.suites.related import ratings


def run(bench: Bench) -> None:
    budget = ["--memory", "2G"]
    plays, tenfold = ratings(bench, "audioscrobbler"), ratings(bench, "audioscrobbler", 10)
    bench.compare(
        "17.9 million rows, `--memory 2G`", bench.workflow("RelatedArtists", plays, *budget)
    )
    large = bench.workflow("RelatedArtists", tenfold)
    bench.compare("179 million rows, `--memory 2G`", [*large, *budget])
    bounded = (bench.out / "related_artists.tsv").rename(bench.scratch / "bounded.tsv")
    bench.compare("179 million rows, the default budget", large)
    if not filecmp.cmp(bounded, bench.out / "related_artists.tsv", shallow=False):
        raise SystemExit("The memory budget changed the result.")
