"""The best few candidates of many lists at once, each list a heap with its worst entry on top.

Better means a higher score at nine decimals, then more support, then a lower `other`. Callers
number `other` in the order of ids, which makes the order total.
"""

from typing import NamedTuple

import numpy as np

from mr.columns import Array, offsets_of
from mr.kernels.jit import inlined, kernel, subroutine

ENTRY = np.dtype([("score", np.float64), ("support", np.uint32), ("other", np.uint32)], align=True)


class TopLists(NamedTuple):
    offsets: Array  # list i has room at entries[offsets[i] : offsets[i + 1]]
    sizes: Array
    floors: Array  # a score at or below its list's floor cannot enter
    entries: Array


def empty_lists(capacities: Array) -> TopLists:
    offsets = offsets_of(capacities)
    floors = np.where(capacities > 0, 0.0, np.inf)
    return TopLists(offsets, np.zeros(len(floors), np.int64), floors, np.empty(offsets[-1], ENTRY))


def drain(lists: TopLists, *, ranked: bool) -> tuple[Array, Array]:
    """All entries, list after list, and the list of each. `lists` is spent afterwards."""
    if ranked:
        sort_best_first(lists, 0, len(lists.sizes))
    owners = np.repeat(np.arange(len(lists.sizes), dtype=np.uint32), lists.sizes)
    _close_gaps(lists)
    return owners, lists.entries[: len(owners)]


@inlined
def _beats(score: float, support: int, other: int, entry: Array) -> bool:
    mine, theirs = np.rint(score * 1e9), np.rint(entry["score"] * 1e9)
    if mine != theirs:
        return bool(mine > theirs)
    if support != entry["support"]:
        return bool(support > entry["support"])
    return bool(other < entry["other"])


@inlined
def _put(entry: Array, score: float, support: int, other: int) -> None:
    entry["score"], entry["support"], entry["other"] = score, support, other


@subroutine
def _replace_worst(heap: Array, size: int, score: float, support: int, other: int) -> None:
    hole = 0
    while 2 * hole + 1 < size:
        child = 2 * hole + 1
        left = heap[child]
        if child + 1 < size and _beats(left.score, left.support, left.other, heap[child + 1]):
            child += 1
        if not _beats(score, support, other, heap[child]):
            break
        heap[hole] = heap[child]
        hole = child
    _put(heap[hole], score, support, other)


@subroutine
def offer(lists: TopLists, owner: int, score: float, support: int, other: int) -> None:
    """Add a candidate whose score is above `lists.floors[owner]`, if it is among the best."""
    heap = lists.entries[lists.offsets[owner] : lists.offsets[owner + 1]]
    size = lists.sizes[owner]
    if size < len(heap):
        hole = size
        while hole and not _beats(score, support, other, heap[(hole - 1) >> 1]):
            heap[hole] = heap[(hole - 1) >> 1]
            hole = (hole - 1) >> 1
        _put(heap[hole], score, support, other)
        lists.sizes[owner] = size = size + 1
    elif _beats(score, support, other, heap[0]):
        _replace_worst(heap, size, score, support, other)
    if size == len(heap):
        # The margin lets in scores that tie at nine decimals.
        lists.floors[owner] = max(heap[0].score * (1 - 1e-15) - 2e-9, 0.0)


@kernel
def offer_all(lists: TopLists, owners: Array, entries: Array, first: int, last: int) -> None:
    """Only to the lists from `first` to `last`, so that threads can share the work."""
    for row in range(len(owners)):
        owner, entry = np.int64(owners[row]), entries[row]
        if first <= owner < last and entry.score > lists.floors[owner]:
            offer(lists, int(owner), entry.score, entry.support, entry.other)


@kernel
def sort_best_first(lists: TopLists, first: int, last: int) -> None:
    for owner in range(first, last):
        heap = lists.entries[lists.offsets[owner] : lists.offsets[owner + 1]]
        for end in range(lists.sizes[owner] - 1, 0, -1):
            score, support, other = heap[end].score, heap[end].support, heap[end].other
            heap[end] = heap[0]
            _replace_worst(heap, end, score, support, other)


@kernel
def _close_gaps(lists: TopLists) -> None:
    filled = 0
    for owner in range(len(lists.sizes)):
        for at in range(lists.offsets[owner], lists.offsets[owner] + lists.sizes[owner]):
            lists.entries[filled] = lists.entries[at]
            filled += 1
