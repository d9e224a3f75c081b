"""Frequent terms with k counters (Misra and Gries, 1982), merged as by Agarwal et al. (2012).

Counts are only ever dropped k + 1 at a time, from distinct terms. So if a summary of n terms holds
counts that add up to m, no count is low by more than (n − m) / (k + 1).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mr.columns import Array, Texts, encode, join_texts, take
from mr.kernels.jit import inlined, kernel, subroutine
from mr.kernels.spans import copy_spans, differences, keys_of, slot_of

_COUNTER = np.dtype([("key", np.uint64), ("row", np.uint32), ("count", np.uint32)], align=True)
_CACHED_COUNTERS = 1 << 14  # for fewer, a sparser table costs little and spares probes


class Summary(NamedTuple):
    terms: Texts
    counts: Array


def summarise(text: Array, starts: Array, stops: Array, counters: int) -> Summary:
    """Of these spans of a padded text. Only the terms that hold a counter are ever looked up."""
    held = np.empty(min(counters, len(starts)), _COUNTER)
    bits = len(held).bit_length() + (4 if len(held) < _CACHED_COUNTERS else 1)
    table = np.zeros(1 << bits, np.uint32)
    held = held[: _count(text, starts, stops, keys_of(text, starts, stops), held, table, bits)]
    terms = copy_spans(text, starts[held["row"]], stops[held["row"]])
    return Summary(terms, held["count"].astype(np.int64))


def merge(summaries: Sequence[Summary], counters: int) -> Summary:
    """Add up the counts, then take the (k + 1)-th largest from all of them."""
    codes, terms = encode(join_texts([summary.terms for summary in summaries]))
    counts = np.zeros(len(terms), np.int64)
    np.add.at(counts, codes, np.concatenate([summary.counts for summary in summaries]))
    if len(counts) > counters:
        counts -= np.partition(counts, -counters - 1)[-counters - 1]
    kept = np.flatnonzero(counts > 0)
    return Summary(take(terms, kept), counts[kept])


def largest_error(summary: Summary, total: int, counters: int) -> int:
    return (total - int(summary.counts.sum())) // (counters + 1)


@inlined
def _is_same(text: Array, starts: Array, stops: Array, row: int, other: int) -> bool:
    """Of two terms that have one key."""
    start, other_start = int(np.int64(starts[row])), int(np.int64(starts[other]))
    length = int(np.int64(stops[row])) - start
    if length < 8:
        return True
    as_long = int(np.int64(stops[other])) - other_start == length
    return as_long and not differences(text, start, text, other_start, length)


@kernel
def _count(
    text: Array, starts: Array, stops: Array, keys: Array, held: Array, table: Array, bits: int
) -> int:
    """Returns how many counters are held. A slot of `table` has 0, or 1 + the place of one."""
    shift, mask, one, used = np.uint64(64 - bits), np.uint64(len(table) - 1), np.uint64(1), 0
    for row in range(len(keys)):
        key, slot = keys[row], slot_of(keys[row], shift)
        while table[slot]:
            counter = held[table[slot] - one]
            if counter.key == key and _is_same(text, starts, stops, row, counter.row):
                counter.count += 1
                break
            slot = (slot + one) & mask
        else:
            if used < len(held):
                held[used].key, held[used].row, held[used].count = key, row, 1
                table[slot] = used = used + 1
            else:
                used = _take_one_from_all(held, table, shift)
    return used


@subroutine
def _take_one_from_all(held: Array, table: Array, shift: np.uint64) -> int:
    used = 0
    for at in range(len(held)):
        counter, moved = held[at], held[used]
        moved.key, moved.row, moved.count = counter.key, counter.row, counter.count - 1
        used += moved.count > 0
    for at in range(len(table)):
        table[at] = 0
    for at in range(used):
        slot = slot_of(held[at].key, shift)
        while table[slot]:
            slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
        table[slot] = at + 1
    return used
