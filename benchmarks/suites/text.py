"""The four text workflows on generated queries, beside DuckDB and record-at-a-time mrjob."""

import filecmp
from pathlib import Path

from benchmarks.harness import Bench
from benchmarks.inputs.text import write_queries
from benchmarks.slices import record_at_a_time

# Each workflow's result, and the bytes that the record-at-a-time version is timed on.
WORKFLOWS = {
    "WordCount": ("word_count.tsv", 1_500_000),
    "TopTerms": (None, 20_000_000),
    "ImportantTokens": ("important_tokens.tsv", 1_500_000),
    "PseudoSynonyms": ("pseudo_synonyms.tsv", 3_000_000),
}


def queries(bench: Bench, megabytes: int) -> Path:
    return bench.input(
        f"queries-{megabytes}.txt", lambda p: write_queries(p, bench.seed, megabytes)
    )


def run(bench: Bench) -> None:
    large, theirs = queries(bench, 500), bench.scratch / "peer.tsv"
    for name, (result, slice_bytes) in WORKFLOWS.items():
        peer = {"DuckDB": bench.time(bench.peer("sql", name, large, theirs))}
        ours = bench.compare(f"{name}, 500 MB", bench.workflow(name, large), peer)
        if result and not filecmp.cmp(bench.out / result, theirs, shallow=False):
            raise AssertionError(f"{name} and DuckDB disagree")
        slow = record_at_a_time(bench, "by_record", name, large, slice_bytes)
        bench.compare("The same, beside plain mrjob", ours, slow)
    tight = bench.workflow("PseudoSynonyms", large, "--memory", "600M")
    bench.compare("PseudoSynonyms, 500 MB, `--memory 600M`", tight)

    small = queries(bench, 2)
    peer = {"DuckDB": bench.time(bench.peer("sql", "WordCount", small, theirs))}
    bench.compare("WordCount, 2 MB", bench.workflow("WordCount", small), peer)
