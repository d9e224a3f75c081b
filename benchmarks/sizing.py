"""Count the bytes that RelatedArtists moves between its steps, and scale them up to a cluster.

    python -m benchmarks.sizing

It rewrites its two tables in docs/performance.md. The counts do not depend on the machine.
"""

import argparse
import math
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO
from unittest.mock import patch

import luigi

import workflow
from benchmarks.harness import Bench
from benchmarks.page import write_table
from benchmarks.suites.related import ratings
from mr.records import from_json
from mr.store import LocalPath
from tasks.runners.base import data_memory

PAIRS = "PairSimilarities"
TIGHT_MEMORY = 100 << 20  # makes about as many blocks as 2G does of a billion ratings
RATINGS = {"1 billion": 10**9, "10 billion": 10**10}
BUDGETS = {"2G": 2 << 30, "8G": 8 << 30}


@dataclass
class Traffic:
    """Bytes by step. `cut` is the share of them that is postings cut into item blocks."""

    written: Counter[str] = field(default_factory=Counter)
    read: Counter[str] = field(default_factory=Counter)
    cut_written: int = 0
    cut_read: int = 0
    rows: int = 0
    blocks: int = 0


def measure(source: Path, out: str, **options: object) -> Traffic:
    """One run, in which each task has one thread, as on a cluster."""
    traffic = Traffic()
    create, read_into = LocalPath.create, LocalPath.read_into

    def step_of(path: LocalPath) -> str:
        return path.url.partition("/steps/")[2].partition("/")[0]

    @contextmanager
    def counted_create(path: LocalPath, *, durable: bool = True) -> Iterator[BinaryIO]:
        with create(path, durable=durable) as file:
            yield file
            traffic.written[step_of(path)] += file.tell()
            traffic.cut_written += file.tell() * path.name.endswith("-block")

    def counted_read(path: LocalPath, buffer: memoryview, start: int) -> int:
        count = read_into(path, buffer, start)
        traffic.read[step_of(path)] += count
        traffic.cut_read += count * path.name.endswith("-block")
        return count

    with (
        patch.object(LocalPath, "create", counted_create),
        patch.object(LocalPath, "read_into", counted_read),
        patch("tasks.machine.cores", return_value=1),
    ):
        if not luigi.build([workflow.RelatedArtists(source=str(source), out=out, **options)]):
            raise SystemExit(1)
    oldest_first = sorted(Path(out).glob("*/*/steps/*/*/manifest.json"), key=os.path.getmtime)
    manifests = {path.parts[-3]: from_json(path.read_bytes()) for path in oldest_first}
    traffic.rows = manifests["ParseRatings"].counters()["source_rows"]
    traffic.blocks = 1 + max(part.key[0] for part in manifests[PAIRS].of_kind("candidates"))
    del traffic.written[""], traffic.read[""]  # sources and published files
    return traffic


def measured_table(run: Traffic) -> str:
    lines = ["| Output of | Written | Read back | Written per rating |", "|---|--:|--:|--:|"]
    for step, written in run.written.items():
        sizes = f"{written / 1e6:,.1f} MB | {run.read[step] / 1e6:,.1f} MB"
        lines.append(f"| `{step}` | {sizes} | {written / run.rows:.1f} B |")
    return "".join(f"{line}\n" for line in lines)


def before_pairs(counts: Counter[str]) -> int:
    return counts.total() - counts[PAIRS] - counts["TopRelated"]


def modelled(few: Traffic, many: Traffic, rows: int, memory: int) -> tuple[int, float, float]:
    """Blocks, bytes written and bytes read, from a run with few blocks and one with many."""
    scale = rows / few.rows
    blocks = math.ceil(many.blocks * scale * data_memory(TIGHT_MEMORY) / data_memory(memory))
    # Each block repeats the users' offsets, and is read by as many tiles as there are blocks.
    per_block = (many.cut_written - few.cut_written) / (many.blocks - few.blocks)
    cut = scale * (few.cut_written + per_block * (blocks - few.blocks))
    cut_read = cut * blocks * few.cut_read / (few.cut_written * few.blocks)

    def rest(counts: Counter[str], of_cut: int) -> float:
        """Candidates grow with the blocks, and what comes before them with the ratings."""
        candidates, results = counts[PAIRS] - of_cut, counts["TopRelated"]
        return scale * before_pairs(counts) + candidates * blocks / few.blocks + results

    return blocks, cut + rest(few.written, few.cut_written), cut_read + rest(few.read, few.cut_read)


def model_table(few: Traffic, many: Traffic, text_bytes: int) -> str:
    lines = [
        "| Ratings | Text | `--memory` | Tiles | Written | Read |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    for name, rows in RATINGS.items():
        for budget, memory in BUDGETS.items():
            blocks, written, read = modelled(few, many, rows, memory)
            text = f"{text_bytes * rows / few.rows / 1e9:,.0f} GB"
            sizes = f"{written / 1e9:,.0f} GB | {read / 1e9:,.0f} GB"
            lines.append(
                f"| {name} | {text} | {budget} | {blocks * (blocks + 1) // 2:,} | {sizes} |"
            )
    return "".join(f"{line}\n" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sizing", description=__doc__)
    parser.add_argument("--inputs", type=Path, default=Path("build/bench"), help="kept for reuse")
    inputs = parser.parse_args().inputs.resolve()
    inputs.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=inputs) as scratch:
        source = ratings(Bench(inputs, Path(scratch), repeats=1, seed=1), "audioscrobbler")
        few = measure(source, scratch, memory=BUDGETS["2G"], tasks=10)
        many = measure(source, scratch, memory=TIGHT_MEMORY, top=24)  # repeats the last two steps
    expected = modelled(few, many, few.rows, TIGHT_MEMORY)[2] - before_pairs(few.read)
    found = many.read.total() - before_pairs(many.read)
    print(f"With {many.blocks} blocks the model reads {expected / found:.2f} times what a run did.")
    tables = {"bytes": measured_table(few), "sizing": model_table(few, many, source.stat().st_size)}
    for name, table in tables.items():
        print(table)
        write_table(name, table)


if __name__ == "__main__":
    main()
