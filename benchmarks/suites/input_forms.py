"""Text ids, gzip and Parquet, each beside the plain file's time plus its decoding alone."""

import multiprocessing
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import Bench, Measured
from benchmarks.inputs import forms
from benchmarks.suites.related import ratings

Result = TypeVar("Result")


def apart(work: Callable[..., Result], *arguments: object) -> Result:
    """In another process, as the commands that this one starts inherit its peak memory figure."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(work, arguments)


def seconds_of(decode: Callable[[Path], object], path: Path) -> float:
    return apart(_timed, decode, path)


def _timed(decode: Callable[[Path], object], path: Path) -> float:
    decode(path)  # the first call imports what it needs
    started = time.perf_counter()
    decode(path)
    return time.perf_counter() - started


def unpack(path: Path) -> None:
    with pa.input_stream(path, compression="gzip") as stream:
        while stream.read(8 << 20):
            pass


def number_ids(path: Path) -> None:
    forms.read_plain(path, pa.dictionary(pa.int32(), pa.string()))


def run(bench: Bench) -> None:
    for scale, size in ((0.005, "90,000 rows"), (1.0, "17.9 million rows")):
        plain = ratings(bench, "audioscrobbler", scale)
        base = bench.compare(f"Plain, {size}", bench.workflow("RelatedArtists", plain))
        for form, suffix, write, decode, spared in (
            ("Text ids", "ids", forms.write_text_ids, number_ids, seconds_of(number_ids, plain)),
            ("Gzip", "gz", forms.write_gzip, unpack, 0),
            (
                "Parquet",
                "parquet",
                forms.write_parquet,
                partial(pq.read_table, use_threads=False),
                0,
            ),
        ):
            path = bench.input(f"audioscrobbler-{scale:g}.{suffix}", partial(apart, write, plain))
            decoding = max(seconds_of(decode, path) - spared, 0)
            budget = {"plain plus decoding": Measured(base.seconds + decoding, base.megabytes)}
            bench.compare(f"{form}, {size}", bench.workflow("RelatedArtists", path), budget)

    plain = ratings(bench, "audioscrobbler", 0.2)
    files = bench.input("movie-files", partial(apart, forms.write_movie_files, plain))
    joined = bench.input("movies-joined.txt", partial(forms.write_joined, files))
    one_file = {"joined": bench.time(bench.workflow("RelatedItems", joined))}
    bench.compare("17,770 files, 3.6 million rows", bench.workflow("RelatedItems", files), one_file)
