"""Kernels that find the neighbours that two nodes share.

Each works through the nodes of a left block, against all nodes of a right block, and reports pairs
with left < right. It stops when its output is full, and says where to go on.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from mr.adjacency.pairs import Block, packed, unpacked
from mr.columns import Array, offsets_of
from mr.kernels.grouping import count_codes
from mr.kernels.intrinsics import prefetch
from mr.kernels.jit import inlined, kernel, subroutine

_SEARCH_FROM = 16  # a list this many times as long as the other is searched rather than scanned


class Overlaps(NamedTuple):
    pairs: Array  # left << 32 | right
    counts: Array
    members: Array  # if they were asked for: each pair's shared neighbours, in order


class Inverted(NamedTuple):
    """A block by neighbour. Those with neighbour >> shift == j start at directory[j]."""

    first: int
    nodes: int
    shift: int
    directory: Array
    neighbours: Array
    owners: Array  # counted from `first`, and in order within a neighbour


def inverted(block: Block) -> Inverted:
    pairs = packed(block.neighbours, block.owners())
    pairs.sort()
    neighbours, owners = (half.copy() for half in unpacked(pairs))
    del pairs
    top = int(neighbours.max(initial=0))
    shift = min((top // (len(neighbours) + 1)).bit_length(), 31)
    directory = offsets_of(count_codes(neighbours >> np.uint32(shift), (top >> shift) + 1))
    return Inverted(block.first, len(block.offsets) - 1, shift, directory, neighbours, owners)


def of_linked_pairs(
    left: Block, rows: range, right: Block, nodes: int, room: int
) -> Iterator[Overlaps]:
    """For pairs that are neighbours themselves, in a symmetric graph of `nodes` nodes."""
    is_mine = np.zeros(nodes // 64 + 1, np.uint64)
    edges = range(left.offsets[rows.start], left.offsets[rows.stop])
    return _in_batches(
        lambda at, out: _intersect(left, at, edges.stop, right, is_mine, out), edges, room, True
    )


def of_all_pairs(
    left: Block, rows: range, right: Inverted, least: int, room: int, *, listed: bool
) -> Iterator[Overlaps]:
    """For all pairs that share at least `least` neighbours."""
    tally, met = np.zeros((2, right.nodes + 1), np.uint32)
    longest = np.diff(left.offsets[rows.start : rows.stop + 1]).max(initial=0)
    spans = np.empty((longest, 2), np.int64)
    return _in_batches(
        lambda at, out: _accumulate(left, at, rows.stop, right, least, tally, met, spans, out),
        rows,
        room,
        listed,
    )


def _in_batches(
    fill: Callable[[int, Overlaps], tuple[int, int, int]], todo: range, room: int, listed: bool
) -> Iterator[Overlaps]:
    at = todo.start
    while at < todo.stop:
        members = np.empty(4 * room * listed, np.uint32)
        out = Overlaps(np.empty(room, np.uint64), np.empty(room, np.uint32), members)
        reached, pairs, filled = fill(at, out)
        if reached == at:
            room *= 2
        elif pairs:
            yield Overlaps(out.pairs[:pairs], out.counts[:pairs], out.members[:filled])
        at = reached


@inlined
def _first_from(values: Array, low: int, high: int, wanted: int) -> int:
    """The first place in [low, high) whose value is at least `wanted`, or else `high`."""
    while low < high:
        middle = (low + high) >> 1
        if values[np.uint64(middle)] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def _flip(bits: Array, members: Array) -> None:
    for member in members:
        bits[member >> 6] ^= np.uint64(1) << np.uint64(member & 63)


@subroutine
def _common(mine: Array, is_mine: Array, theirs: Array, members: Array, filled: int) -> int:
    """Append what both lists hold. `members` has room for the shorter list, and one more."""
    if len(theirs) > _SEARCH_FROM * len(mine):
        at = 0
        for member in mine:
            at = _first_from(theirs, at, len(theirs) - 1, member)
            members[np.uint64(filled)] = member
            filled += theirs[at] == member
    else:
        for member in theirs:
            members[np.uint64(filled)] = member
            word = is_mine[np.uint64(member >> 6)]
            filled += int(np.int64(word >> np.uint64(member & 63)) & 1)
    return filled


@kernel
def _intersect(
    left: Block, edge: int, stop: int, right: Block, is_mine: Array, out: Overlaps
) -> tuple[int, int, int]:
    pairs = filled = 0
    row = _first_from(left.offsets, 0, len(left.offsets), edge + 1) - 1
    rights = len(right.offsets) - 1
    while edge < stop:
        node, end = left.first + row, left.offsets[row + 1]
        mine = left.neighbours[left.offsets[row] : end]
        low = _first_from(left.neighbours, edge, end, max(node + 1, right.first))
        high = _first_from(left.neighbours, low, end, right.first + rights)
        for at in range(low, min(high, low + 32)):
            prefetch(right.neighbours, right.offsets[left.neighbours[at] - right.first])
        _flip(is_mine, mine)
        for at in range(low, high):
            other = left.neighbours[at] - right.first
            theirs = right.neighbours[right.offsets[other] : right.offsets[other + 1]]
            if pairs == len(out.pairs) or filled + min(len(mine), len(theirs)) >= len(out.members):
                _flip(is_mine, mine)
                return at, pairs, filled
            before, filled = filled, _common(mine, is_mine, theirs, out.members, filled)
            out.pairs[pairs] = np.uint64(node) << np.uint64(32) | np.uint64(left.neighbours[at])
            out.counts[pairs] = filled - before
            pairs += filled > before
        _flip(is_mine, mine)
        edge, row = end, row + 1
    return stop, pairs, filled


@subroutine
def _find_spans(mine: Array, lowest: int, right: Inverted, spans: Array) -> tuple[int, int]:
    """For each neighbour, its owners from `lowest` on. Returns their total and the longest span."""
    total = longest = 0
    last = len(right.directory) - 1
    for at in range(len(mine)):
        slot = int(np.int64(mine[at])) >> right.shift
        low, high = right.directory[min(slot, last)], right.directory[min(slot + 1, last)]
        if right.shift:
            low = _first_from(right.neighbours, low, high, mine[at])
            high = _first_from(right.neighbours, low, high, mine[at] + 1)
        low = _first_from(right.owners, low, high, lowest)
        spans[at, 0], spans[at, 1] = low, high
        total += high - low
        if high - low > spans[longest, 1] - spans[longest, 0]:
            longest = at
    return total, longest


@kernel
def _accumulate(
    left: Block,
    first_row: int,
    stop: int,
    right: Inverted,
    least: int,
    tally: Array,
    met: Array,
    spans: Array,
    out: Overlaps,
) -> tuple[int, int, int]:
    pairs = filled = 0
    listed = len(out.members) > 0
    for row in range(first_row, stop):
        node, mine = left.first + row, left.neighbours[left.offsets[row] : left.offsets[row + 1]]
        if len(mine) < least:
            continue
        total, longest = _find_spans(mine, node + 1 - right.first, right, spans)
        if pairs + min(total // least, right.nodes) > len(out.pairs):
            return row, pairs, filled
        if listed and filled + total > len(out.members):
            return row, pairs, filled

        # A pair that needs two shared neighbours shows in some span other than the longest.
        low, high = spans[longest, 0], spans[longest, 1]
        searched = least > 1 and high - low > _SEARCH_FROM * (total - (high - low))
        found = 0
        for at in range(len(mine)):
            if not (searched and at == longest):
                for other in right.owners[spans[at, 0] : spans[at, 1]]:
                    met[np.uint64(found)] = other
                    found += tally[other] == 0
                    tally[other] += 1

        for other in met[:found]:
            count, tally[other] = tally[other], 0
            if searched:
                count += right.owners[_first_from(right.owners, low, high - 1, other)] == other
            if count >= least:
                out.pairs[pairs] = np.uint64(node) << np.uint64(32) | np.uint64(right.first + other)
                out.counts[pairs] = count
                pairs += 1
                if listed:  # the tally now says where this pair's next member goes, from 1
                    tally[other] = filled + 1
                    filled += count
        if listed:
            for at in range(len(mine)):
                for other in right.owners[spans[at, 0] : spans[at, 1]]:
                    if tally[other]:
                        out.members[tally[other] - 1] = mine[at]
                        tally[other] += 1
            for other in met[:found]:
                tally[other] = 0
    return stop, pairs, filled
