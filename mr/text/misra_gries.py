"""Frequent terms with k counters (Misra and Gries, 1982), merged as by Agarwal et al. (2012).

Counts are only ever dropped k + 1 at a time, from distinct terms. So if a summary of n terms holds
counts that add up to m, no count is low by more than (n − m) / (k + 1).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mr.columns import Array, Texts, encode, join_texts, take
from mr.kernels.jit import kernel


class Summary(NamedTuple):
    terms: Texts
    counts: Array


def summarise(codes: Array, terms: Texts, counters: int) -> Summary:
    counts = np.zeros(len(terms), np.int64)
    held = np.empty(min(counters, len(terms)), np.uint32)
    held = held[: _count(codes, counts, held)]
    return Summary(take(terms, held), counts[held])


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


@kernel
def _count(codes: Array, counts: Array, held: Array) -> int:
    """Returns how many terms have a counter. Their codes are at the start of `held`."""
    used = 0
    for code in codes:
        if counts[code]:
            counts[code] += 1
        elif used < len(held):
            counts[code], held[used] = 1, code
            used += 1
        else:
            used = 0
            for term in held:
                counts[term] -= 1
                held[used] = term
                used += counts[term] > 0
    return used
