"""Counting a sparse row's pairs in single bytes, to find the few that have enough users."""

from typing import NamedTuple

import numpy as np

from mr.columns import Array
from mr.kernels.intrinsics import prefetch
from mr.kernels.jit import inlined, subroutine
from mr.related.tiles import Tile, row_width

MOST_COUNTED = 255
DENSE = -1
TESTED = 64  # pairs of a dense row at a time: the bits of a word
_VISITS_AHEAD = 12


class Sieve(NamedTuple):
    counts: Array  # by column, and zero between rows
    passed: Array  # room for every column, and one more
    weights: Array  # of the pairs that a dense row is testing


def empty_sieve(columns: int) -> Sieve:
    return Sieve(np.zeros(columns, np.uint8), np.empty(columns + 1, np.uint32), np.empty(TESTED))


@inlined
def let_pass(sieve: Sieve, passed: int, column: int) -> int:
    """Put a column after the `passed` others, and give their new number."""
    sieve.passed[passed], sieve.counts[column] = column, MOST_COUNTED
    return passed + 1


@subroutine
def sift(tile: Tile, row: int, sieve: Sieve, least: int) -> int:
    """How many columns have `least` users in common with the row, unless it is dense."""
    first, last, additions = tile.visit_offsets[row], tile.visit_offsets[row + 1], 0
    for at in range(first, last):
        additions += int(np.int64(tile.visits[at].stop) - np.int64(tile.visits[at].start))
        if 2 * additions > row_width(tile, row):
            return DENSE
    passed = np.uint64(0)
    for at in range(first, last):
        ahead = tile.visits[min(at + _VISITS_AHEAD, len(tile.visits) - 1)]
        for entry in range(np.uint64(ahead.start), np.uint64(ahead.stop) + np.uint64(15), 16):
            prefetch(tile.columns, min(entry, np.uint64(ahead.stop)))
        for entry in range(np.uint64(tile.visits[at].start), np.uint64(tile.visits[at].stop)):
            column = sieve.passed[passed] = tile.columns[entry]
            count = np.int64(sieve.counts[column]) + 1
            sieve.counts[column] = min(count, MOST_COUNTED)
            passed += np.uint64(count == least)
    return int(np.int64(passed))
