"""Pearson and cosine on the Audioscrobbler shape with other values, ids and orders of rows."""

from benchmarks.harness import Bench
from benchmarks.inputs.ratings import VARIANTS, write_variant
from benchmarks.suites.related import ratings
from benchmarks.suites.shapes import both


def run(bench: Bench) -> None:
    plays = ratings(bench, "audioscrobbler")
    for variant in VARIANTS:
        name = f"audioscrobbler-{variant.replace(' ', '-')}.txt"
        source = bench.input(name, lambda path, v=variant: write_variant(path, plays, v))
        workflow = "RelatedItems" if "ratings" in variant else "RelatedArtists"
        both(bench, variant, workflow, source, rare_items=False)
