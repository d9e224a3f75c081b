"""The pair kernel: one item's sums with all the more popular items, then the next item's.

Each pair is met once, and the sums in use are mostly those of popular items, which stay in cache.
Users are added in a fixed order, so float sums are the same for any tile.

A dense row adds to its cells and then sweeps them all. A sparse row first counts its pairs' users
in single bytes, and touches the cells of just those pairs that have enough.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mr.columns import Array
from mr.kernels.intrinsics import prefetch
from mr.kernels.jit import inlined, kernel, subroutine
from mr.kernels.top_lists import TopLists, offer
from mr.related.cells import (
    add_packed,
    add_product,
    add_wide,
    read_packed,
    read_product,
    read_wide,
    spill,
)
from mr.related.scores import Scoring, Sums, pair_scores
from mr.related.tiles import Tile

_VISITS_AHEAD = 4
_SHORT_VISITS_AHEAD = 12
_PAIRS_AHEAD = 12
_MOST_COUNTED = 255
_DENSE = -1


class Ranking(NamedTuple):
    scoring: Scoring
    ranks: Array  # by item: its place in the order of ids
    listable: Array  # by item: whether others' lists may hold it
    lists: TopLists  # by item


class Packing(NamedTuple):
    terms: Array
    capacity: int
    origin: float


class Sieve(NamedTuple):
    counts: Array  # by column, and zero between rows
    passed: Array  # room for every column, and one more


def empty_sieve(columns: int) -> Sieve:
    return Sieve(np.zeros(columns, np.uint8), np.empty(columns + 1, np.uint32))


@kernel
def relate_levels(
    tile: Tile,
    first: int,
    last: int,
    sieve: Sieve,
    ranking: Ranking,
    packed: Array,
    wide: Array,
    packing: Packing,
) -> None:
    """Rank the pairs of rows [first, last). Cells are zero before and after."""
    for row in range(first, last):
        start, stop = tile.visit_offsets[row], tile.visit_offsets[row + 1]
        if stop - start <= packing.capacity:
            _relate_packed(tile, row, sieve, ranking, packed, packing.terms, packing.origin)
            continue
        for batch in range(start, stop, packing.capacity):
            _add_all_packed(tile, batch, min(batch + packing.capacity, stop), packed, packing.terms)
            spill(packed, wide, _width(tile, row), packing.origin)
        _harvest_wide(tile, row, sieve, _DENSE, ranking, wide, 0.0)


@kernel
def relate_products(
    tile: Tile, first: int, last: int, sieve: Sieve, ranking: Ranking, cells: Array
) -> None:
    for row in range(first, last):
        _relate_products(tile, row, sieve, ranking, cells, None, 0.0)


@kernel
def relate_floats(
    tile: Tile, first: int, last: int, sieve: Sieve, ranking: Ranking, cells: Array
) -> None:
    for row in range(first, last):
        _relate_wide(tile, row, sieve, ranking, cells, None, 0.0)


@inlined
def _width(tile: Tile, row: int) -> int:
    return min(tile.first_row + row - tile.first_column, tile.column_count)


@inlined
def _fetch_ahead(tile: Tile, at: int, values_per_line: int) -> None:
    visit = tile.visits[min(at + _VISITS_AHEAD, len(tile.visits) - 1)]
    for step in range(0, 96, 16):
        prefetch(tile.columns, visit.start + step)
    for step in range(0, 96, values_per_line):
        prefetch(tile.values, visit.start + step)


@subroutine
def _sift(tile: Tile, row: int, sieve: Sieve, least: int) -> int:
    """How many columns have `least` users in common with the row, unless it is dense."""
    first, last, additions = tile.visit_offsets[row], tile.visit_offsets[row + 1], 0
    for at in range(first, last):
        additions += int(np.int64(tile.visits[at].stop) - np.int64(tile.visits[at].start))
        if 2 * additions > _width(tile, row):
            return _DENSE
    passed = np.uint64(0)
    for at in range(first, last):
        ahead = tile.visits[min(at + _SHORT_VISITS_AHEAD, len(tile.visits) - 1)]
        for entry in range(np.uint64(ahead.start), np.uint64(ahead.stop) + np.uint64(15), 16):
            prefetch(tile.columns, min(entry, np.uint64(ahead.stop)))
        for entry in range(np.uint64(tile.visits[at].start), np.uint64(tile.visits[at].stop)):
            column = sieve.passed[passed] = tile.columns[entry]
            count = np.int64(sieve.counts[column]) + 1
            sieve.counts[column] = min(count, _MOST_COUNTED)
            passed += np.uint64(count == least)
    return int(np.int64(passed))


@inlined
def _rank_pair(row: int, column: int, sums: Sums, ranking: Ranking) -> None:
    floors = ranking.lists.floors
    row_floor, column_floor = floors[np.uint64(row)], floors[np.uint64(column)]
    forth, back = pair_scores(ranking.scoring, row, column, sums, min(row_floor, column_floor))
    if forth > row_floor and ranking.listable[column]:
        offer(ranking.lists, row, forth, sums.n, ranking.ranks[column])
    if back > column_floor and ranking.listable[row]:
        offer(ranking.lists, column, back, sums.n, ranking.ranks[row])


def _for_cells(
    add: Callable[..., None], read: Callable[[Array, float], Sums], words: int
) -> tuple[Callable[..., None], ...]:
    """The steps of a row, compiled for one kind of cell."""
    values_per_line = 64 if add is add_packed else 8  # of the cache

    @subroutine
    def add_all(tile: Tile, first: int, last: int, cells: Array, terms: Any) -> None:
        for at in range(first, last):
            _fetch_ahead(tile, at, values_per_line)
            x = tile.visits[at].value
            for entry in range(np.uint64(tile.visits[at].start), np.uint64(tile.visits[at].stop)):
                add(cells, tile.columns[entry], x, tile.values[entry], terms)

    @subroutine
    def add_passed(
        tile: Tile, row: int, counts: Array, least: int, cells: Array, terms: Any
    ) -> None:
        for at in range(tile.visit_offsets[row], tile.visit_offsets[row + 1]):
            x = tile.visits[at].value
            for entry in range(np.uint64(tile.visits[at].start), np.uint64(tile.visits[at].stop)):
                column = tile.columns[entry]
                if counts[column] >= least:
                    add(cells, column, x, tile.values[entry], terms)
                else:
                    counts[column] = 0

    @subroutine
    def harvest(
        tile: Tile,
        row: int,
        sieve: Sieve,
        passed: int,
        ranking: Ranking,
        cells: Array,
        origin: float,
    ) -> None:
        """Rank a row's pairs and clear their cells."""
        for at in range(np.uint64(_width(tile, row) if passed == _DENSE else passed)):
            column = np.uint32(at) if passed == _DENSE else sieve.passed[at]
            if passed != _DENSE:
                ahead = sieve.passed[min(at + np.uint64(_PAIRS_AHEAD), np.uint64(passed))]
                prefetch(ranking.lists.floors, tile.first_column + ahead)
                prefetch(ranking.scoring.inverse_norms, tile.first_column + ahead)
            sums = read(cells[column], origin)
            if sums.n >= ranking.scoring.min_common:
                _rank_pair(tile.first_row + row, tile.first_column + int(column), sums, ranking)
            sieve.counts[column] = 0
            for word in range(words):
                cells[column, word] = 0

    @inlined
    def relate(
        tile: Tile,
        row: int,
        sieve: Sieve,
        ranking: Ranking,
        cells: Array,
        terms: Any,
        origin: float,
    ) -> None:
        least = min(ranking.scoring.min_common, _MOST_COUNTED)
        passed = _sift(tile, row, sieve, least)
        if passed == _DENSE:
            add_all(tile, tile.visit_offsets[row], tile.visit_offsets[row + 1], cells, terms)
        else:
            add_passed(tile, row, sieve.counts, least, cells, terms)
        harvest(tile, row, sieve, passed, ranking, cells, origin)

    return relate, add_all, harvest


_relate_packed, _add_all_packed, _ = _for_cells(add_packed, read_packed, 2)
_relate_products, _, _ = _for_cells(add_product, read_product, 2)
_relate_wide, _, _harvest_wide = _for_cells(add_wide, read_wide, 8)
