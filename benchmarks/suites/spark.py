"""RelatedArtists with --runner spark, beside MLlib's exact cosine on the same local cores."""

import os
from pathlib import Path

from benchmarks.harness import Bench, measure
from benchmarks.suites.related import ratings

PATIENCE = 5.25  # MLlib is stopped once it has taken this many times as long as we did


def run(bench: Bench) -> None:
    scale = float(os.environ.get("ALSOLIKED_MLLIB_SCALE", 0.002))
    small, whole = ratings(bench, "audioscrobbler", scale), ratings(bench, "audioscrobbler")
    measure(bench.workflow("RelatedArtists", whole, "--tasks", 3))  # compiles the kernels
    _compare(bench, f"Spark, {scale:.1%} of the users", small, patient=True)
    _compare(bench, "Spark, 17.9 million rows", whole, patient=False)


def _compare(bench: Bench, case: str, source: Path, *, patient: bool) -> None:
    (conf := bench.scratch / "mrjob.conf").write_text("runners: {}")  # not this machine's cluster
    environment = {
        "MRJOB_CONF": str(conf),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_DIRS": str(bench.scratch),
    }
    our_out, their_out = (bench.scratch / f"{source.name}-{who}" for who in ("ours", "mllib"))
    command = bench.workflow("RelatedArtists", source, "--runner", "spark", "--out", our_out)
    ours = measure(command, environment)
    deadline = [] if patient else [PATIENCE * ours.seconds]
    theirs = measure(bench.peer("mllib_related", source, their_out, *deadline), environment)
    name = "MLlib" if (their_out / "_SUCCESS").exists() else "MLlib, stopped unfinished after"
    bench.compare(case, ours, {name: theirs})
