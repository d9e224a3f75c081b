"""A user's head: the most popular columns, as far as the user has many of them, in dense strips.

Most pairs come from users with many items, and most of those users' items are popular. Adding a
whole strip costs what a few single entries do.
"""

from typing import NamedTuple

import numpy as np

from mr.columns import Array
from mr.kernels.intrinsics import prefetch
from mr.kernels.jit import inlined, kernel, subroutine
from mr.related.cells import add_fields, aligned_zeros
from mr.related.postings import Postings
from mr.related.strips import BATCH, HIGHEST_LEVEL, STRIP, STRIP_BYTES, STRIPS_AHEAD, add_strips

HEAD_BYTES_PER_ENTRY = 3  # the room for strips; users who come after it is full get none
_ENTRIES_PER_STRIP = 4  # what it must replace
_HEAD = np.dtype([("first", np.uint32), ("strips", np.uint32), ("rest", np.uint32)])


class Heads(NamedTuple):
    rows: int  # how many of a tile's first rows use them
    of_user: Array  # its first strip, their number, and the tile's first entry after them
    strips: Array


class Batches(NamedTuple):
    """By the row's level, the heads that wait to be added. All is zero between rows."""

    sizes: Array
    firsts: Array
    lengths: Array
    in_order: Array  # room to sort one level's firsts
    ends: Array  # by length: where those heads end among the sorted
    totals: Array  # by strip: each of the six sums, for all of its columns


def strips_before(entry: int) -> int:
    return entry * HEAD_BYTES_PER_ENTRY // STRIP_BYTES


def empty_heads(rows: int, users: int, entries: int) -> Heads:
    strips = aligned_zeros((strips_before(entries) if rows else 0, STRIP_BYTES), np.uint8)
    return Heads(rows, np.empty(users if rows else 0, _HEAD), strips)


def empty_batches(columns: int) -> Batches:
    firsts, lengths = np.zeros((2, HIGHEST_LEVEL + 1, BATCH), np.uint32)
    totals = aligned_zeros((-(-columns // STRIP), 6 * STRIP), np.uint32)
    in_order, ends = np.zeros(BATCH, np.uint32), np.zeros(len(totals) + 1 + STRIPS_AHEAD, np.uint32)
    return Batches(np.zeros(len(firsts), np.int64), firsts, lengths, in_order, ends, totals)


@kernel
def fill_heads(
    postings: Postings, width: int, base: int, free: int, full: int, of_user: Array, strips: Array
) -> None:
    """For users whose entries begin at `base` of the tile, in the strips from `free` to `full`."""
    for user in range(len(postings.offsets) - 1):
        start = rest = np.int64(postings.offsets[user])
        best = length = 0
        for at in range(np.uint64(start), np.uint64(postings.offsets[user + 1])):
            reach = postings.items[at] // STRIP + 1
            if postings.items[at] >= width or free + reach > full:
                break
            gain = np.int64(at) + 1 - start - _ENTRIES_PER_STRIP * reach
            if gain > best:
                best, length, rest = gain, reach, np.int64(at) + 1
        for at in range(np.uint64(start), np.uint64(rest)):
            item = postings.items[at]
            bits = postings.values[at] + 1 << 4 * (item % STRIP // STRIP_BYTES)
            strips[np.uint64(free + item // STRIP), item % STRIP_BYTES] |= bits
        head = of_user[user]
        head.first, head.strips, head.rest = free, length, base + rest
        free += length


@inlined
def add_head(heads: Heads, user: int, x: int, width: int, batches: Batches) -> int:
    """Gives how many strips of the totals it will touch."""
    head, size = heads.of_user[user], batches.sizes[x]
    length = min(head.strips, (width + STRIP - 1) // STRIP)
    for strip in range(0, STRIPS_AHEAD + 1, 2):
        prefetch(heads.strips, (head.first + min(strip, max(length - 1, 0))) * STRIP_BYTES)
    batches.firsts[x, size], batches.lengths[x, size] = head.first, length
    batches.sizes[x] = size + (length > 0)
    if batches.sizes[x] == BATCH:
        _add_batch(heads.strips, x, batches)
    return int(length)


@subroutine
def settle(heads: Heads, batches: Batches, reach: int, width: int, packed: Array) -> None:
    """Add the waiting heads, and move the totals of `reach` strips into the packed cells."""
    for x in range(len(batches.sizes)):
        _add_batch(heads.strips, x, batches)
    for strip in range(reach):
        totals = batches.totals[strip]
        for at in range(min(STRIP, width - strip * STRIP)):
            for word in range(2):
                low = 3 * STRIP * word + at
                fields = totals[low], totals[low + STRIP], totals[low + 2 * STRIP]
                add_fields(packed, 2 * (strip * STRIP + at) + word, *fields)
        for at in range(6 * STRIP):
            totals[at] = 0


@subroutine
def _add_batch(strips: Array, x: int, batches: Batches) -> None:
    """Sorted from the longest down, the heads that reach a strip are the first few."""
    firsts, lengths, ends = batches.firsts[x], batches.lengths[x], batches.ends
    longest = place = 0
    for at in range(batches.sizes[x]):
        ends[lengths[at]] += 1
        longest = max(longest, int(np.int64(lengths[at])))
    for length in range(longest, 0, -1):
        ends[length], place = place, place + ends[length]
    for at in range(batches.sizes[x]):
        batches.in_order[ends[lengths[at]]] = firsts[at]
        ends[lengths[at]] += 1
    for strip in range(longest):
        count, longer = ends[strip + 1], ends[strip + 1 + STRIPS_AHEAD]
        add_strips(batches.totals[strip], strips, batches.in_order, count, longer, strip, x)
        ends[strip + 1] = 0
    batches.sizes[x] = 0
