"""Parsed rows at rest: grouped by their first column, the key, in the order of the key's hash.

Any range of buckets is then one slice of each piece, whatever number of partitions a later step
chooses. A piece has these arrays:

    bucket_keys, bucket_rows   where each bucket starts among the keys and among the rows
    key, key_rows              the distinct keys, and how many rows each has
    ROLE                       for each row, a number, or a code into the texts ROLE.ids
    ROLE.ids, ROLE.rows        the piece's own dictionary, and how many rows have each text
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mr.arrays import ArrayFile
from mr.columns import Array, Texts, inverse, join_texts, narrowed, offsets_of, take
from mr.kernels.grouping import count_codes, gather, group_rows
from mr.kernels.spans import hash_texts, number_texts
from mr.records import Manifest, Resources
from mr.tables.reader import Coded

BUCKET_BITS = 10
BUCKETS = 1 << BUCKET_BITS
_CACHED_ROWS = 1 << 19  # about as many as can be sorted within the processor's cache


def bucketed(columns: dict[str, Coded]) -> dict[str, Array | Texts]:
    (_, key), *others = columns.items()
    buckets = (hash_texts(key.values) >> np.uint64(64 - BUCKET_BITS)).astype(np.uint32)
    key_order, bucket_keys = group_rows(buckets, BUCKETS)
    order, offsets = group_rows(gather(inverse(key_order), key.codes), len(key_order))
    arrays = {
        "bucket_keys": bucket_keys.astype(np.uint32),
        "bucket_rows": offsets[bucket_keys].astype(np.uint32),
        "key": take(key.values, key_order),
        "key_rows": narrowed(np.diff(offsets)),
    }
    for role, column in others:
        codes = gather(column.codes, order)
        if isinstance(column.values, np.ndarray):
            arrays[role] = gather(narrowed(column.values), codes)
        else:
            arrays[role] = codes.astype(np.uint16) if len(column.values) <= 1 << 16 else codes
            arrays[f"{role}.ids"] = column.values
            arrays[f"{role}.rows"] = narrowed(count_codes(codes, len(column.values)))
    return arrays


def row_count(parsed: Manifest) -> int:
    """Its counter is named after the option that gave the files."""
    return sum(count for name, count in parsed.counters().items() if name.endswith("_rows"))


def plan_partitions(rows: int, bytes_per_row: int, resources: Resources) -> list[tuple[int, int]]:
    """Ranges of buckets, small enough that each thread can hold one."""
    to_fit = rows * bytes_per_row * resources.threads / resources.memory
    for_speed = min(rows / _CACHED_ROWS, max(32, 2 * resources.threads))
    count = min(math.ceil(max(to_fit, for_speed, resources.tasks)), BUCKETS)
    return list(itertools.pairwise(BUCKETS * part // count for part in range(count + 1)))


class Keys(NamedTuple):
    ids: Texts  # in the order of their hashes, so the same however the rows were cut
    of_row: Array


class Partition:
    """The rows of a range of buckets, from all pieces."""

    def __init__(self, files: Sequence[ArrayFile], first: int, last: int) -> None:
        self._files = files
        self._keys = [
            file.array("bucket_keys", first, last + 1)[[0, -1]].tolist() for file in files
        ]
        self._rows = [
            file.array("bucket_rows", first, last + 1)[[0, -1]].tolist() for file in files
        ]
        self._offsets = offsets_of(np.array([stop - start for start, stop in self._rows], int))

    def keys(self) -> Keys:
        spans = list(zip(self._files, self._keys, strict=True))
        codes, ids = number_texts(join_texts([file.texts("key", *span) for file, span in spans]))
        sizes = np.concatenate([file.array("key_rows", *span) for file, span in spans])
        order = np.argsort(hash_texts(ids))
        return Keys(take(ids, order), np.repeat(gather(inverse(order), codes), sizes))

    def numbers(self, role: str, missing: float = np.nan) -> Array:
        """`missing` stands in for a file that lacks the column."""
        values = np.empty(self._offsets[-1])
        for file, span, place in self._slices():
            values[place] = file.array(role, *span) if role in file else missing
        return values

    def codes(self, role: str, numbering: Sequence[Array]) -> Array:
        """A text column, with each piece's own codes translated by its entry in `numbering`."""
        codes = np.empty(self._offsets[-1], np.uint32)
        for (file, span, place), numbers in zip(self._slices(), numbering, strict=True):
            numbers.take(file.array(role, *span), out=codes[place], mode="wrap")
        return codes

    def _slices(self) -> list[tuple[ArrayFile, list[int], slice]]:
        places = itertools.starmap(slice, itertools.pairwise(self._offsets))
        return list(zip(self._files, self._rows, places, strict=True))
