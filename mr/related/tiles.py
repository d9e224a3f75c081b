"""A tile: one block of items as rows, against a block of more popular items as columns."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from mr.columns import Array
from mr.kernels.intrinsics import prefetch
from mr.kernels.jit import inlined, kernel
from mr.related.heads import Heads
from mr.related.postings import Postings

Block = tuple[int, int]  # a range of item numbers

MOST_ENTRIES = 1 << 31  # of a block: they are indexed by uint32


class Tile(NamedTuple):
    """A row has a visit for each of its users: its own value, and that user's span of columns.

    In the rows that use heads, a visit's `start` is the user's number, and the head has the start.
    """

    first_row: int
    first_column: int
    column_count: int
    visit_offsets: Array  # by row, counted from the first
    visits: Array
    columns: Array  # counted from the first
    values: Array
    heads: Heads


@inlined
def row_width(tile: Tile, row: int) -> int:
    return min(tile.first_row + row - tile.first_column, tile.column_count)


def visit_dtype(value: np.dtype[np.generic]) -> np.dtype[np.void]:
    return np.dtype([("start", np.uint32), ("stop", np.uint32), ("value", value)])


def plan_blocks(users: Array, item_bytes: Array, memory: int, tasks: int) -> list[Block]:
    """Blocks of about equal size, whose tiles fit the memory and are enough for the tasks."""
    to_fill = (math.sqrt(8 * tasks + 1) - 1) / 2  # b blocks make b(b + 1) / 2 tiles
    count = math.ceil(max(item_bytes.sum() / memory, users.sum() / MOST_ENTRIES, to_fill))
    total = np.cumsum(item_bytes)
    cuts = np.searchsorted(total, total[-1] * np.arange(1, count) / count) + 1
    bounds = sorted({0, *cuts.tolist(), len(users)})
    return list(itertools.pairwise(bounds))


def cut_block(postings: Postings, block: Block) -> Postings:
    """The same users with only the block's items, counted from its first."""
    inside = np.flatnonzero((postings.items >= block[0]) & (postings.items < block[1]))
    offsets = np.searchsorted(inside, postings.offsets).astype(np.uint32)
    return Postings(offsets, postings.items[inside] - block[0], postings.values[inside])


@kernel
def add_visits(
    rows: Postings, column_offsets: Array, base: int, first_user: int, cursors: Array, tile: Tile
) -> None:
    """File the visits of some users, whose columns begin at entry `base` of the tile."""
    visits, diagonal = tile.visits, tile.first_row == tile.first_column
    last_entry, last_row = np.uint64(len(rows.items) - 1), len(cursors) - 1
    for user in range(len(rows.offsets) - 1):
        start = base + column_offsets[user]
        for at in range(np.uint64(rows.offsets[user]), np.uint64(rows.offsets[user + 1])):
            prefetch(cursors, rows.items[min(at + np.uint64(32), last_entry)])
            prefetch(
                visits, cursors[min(rows.items[min(at + np.uint64(16), last_entry)], last_row)]
            )
            row = rows.items[at]
            if row > last_row:
                break
            visit = visits[cursors[row]]
            cursors[row] += 1
            visit.start = first_user + user if row < tile.heads.rows else start
            visit.stop = base + (np.uint32(at) if diagonal else column_offsets[user + 1])
            visit.value = rows.values[at]


@kernel
def add_squares(items: Array, values: Array, origin: float, squares: Array) -> None:
    for at in range(len(items)):
        if items[at] < len(squares):
            squares[items[at]] += (values[at] + origin) ** 2
