"""Pearson and cosine on other shapes of input, beside the peers' cosine."""

from pathlib import Path

from benchmarks.harness import Bench
from benchmarks.suites.related import cosine_peers, ratings

_WORKFLOWS = {"netflix": "RelatedItems", "longtail": "RelatedArtists", "retail": "RelatedItems"}
_LEAST_USERS = {"pearson": 20, "cosine": 2}


def run(bench: Bench) -> None:
    for shape, workflow in _WORKFLOWS.items():
        both(bench, shape, workflow, ratings(bench, shape), rare_items=shape != "netflix")


def both(bench: Bench, case: str, workflow: str, source: Path, *, rare_items: bool) -> None:
    """Where --min-common lets us skip rare items, the peers skip them too."""
    scale, peers = ["--scale", "log" if workflow == "RelatedArtists" else "none"], {}
    for measure, least in _LEAST_USERS.items():
        if rare_items or not peers:
            peers = cosine_peers(bench, source, *scale, "--min-users", least if rare_items else 1)
        ours = bench.workflow(workflow, source, "--measure", measure)
        bench.compare(f"{case}: {measure}", ours, peers)
