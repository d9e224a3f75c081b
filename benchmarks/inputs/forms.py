"""A file of `user item value` lines, saved again in other forms."""

import gzip
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import csv

NAMES = ["user", "item", "value"]
MOVIES = 17_770
_PLAIN = csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")


def read_plain(path: Path, ids: pa.DataType | None = None) -> pa.Table:
    return csv.read_csv(
        path,
        csv.ReadOptions(column_names=NAMES, use_threads=False),
        csv.ParseOptions(delimiter=" "),
        csv.ConvertOptions(column_types={"user": ids, "item": ids} if ids else None),
    )


def write_text_ids(plain: Path, path: Path) -> None:
    """Ids of 16 random hexadecimal digits, such as hashing gives."""
    table, rng = read_plain(plain), np.random.default_rng(0)
    for at, name in enumerate(NAMES[:2]):
        coded = table[name].combine_chunks().dictionary_encode()
        ids = pa.array([rng.bytes(8).hex() for _ in range(len(coded.dictionary))])
        table = table.set_column(at, name, ids.take(coded.indices))
    csv.write_csv(table, path, _PLAIN)


def write_gzip(plain: Path, path: Path) -> None:
    with open(plain, "rb") as source, gzip.open(path, "wb", compresslevel=3) as packed:
        shutil.copyfileobj(source, packed)


def write_parquet(plain: Path, path: Path) -> None:
    pq.write_table(read_plain(plain), path)


def write_movie_files(plain: Path, folder: Path) -> None:
    """The Netflix Prize layout, with the items folded onto its number of movies."""
    table, rng = read_plain(plain), np.random.default_rng(0)
    movies = table["item"].to_numpy() % MOVIES
    days = np.datetime64("2000-01-01") + rng.integers(2000, size=len(table))
    cells = [table["user"], pc.min_element_wise(table["value"], 5), pa.array(days)]
    lines = pc.binary_join_element_wise(*(column.cast(pa.string()) for column in cells), ",")
    order = np.argsort(movies, kind="stable")
    lines = lines.combine_chunks().take(order)
    bounds = np.searchsorted(movies[order], range(MOVIES + 1))
    folder.mkdir()
    for movie in range(MOVIES):
        text = "\n".join(
            [f"{movie + 1}:", *lines[bounds[movie] : bounds[movie + 1]].to_pylist(), ""]
        )
        (folder / f"mv_{movie + 1:07}.txt").write_text(text)


def write_joined(folder: Path, path: Path) -> None:
    with open(path, "wb") as joined:
        for file in sorted(folder.iterdir()):
            joined.write(file.read_bytes())
