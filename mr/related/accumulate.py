"""The pair kernel: one item's sums with all the more popular items, then the next item's.

Each pair is met once, and the sums in use are mostly those of popular items, which stay in cache.
Users are added in a fixed order, so float sums are the same for any tile.

A dense row adds to its cells and then sweeps them all. A sparse row touches the cells of just those
pairs that pass the sieve.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mr.columns import Array
from mr.kernels.intrinsics import per_cache_line, prefetch
from mr.kernels.jit import inlined, kernel, subroutine
from mr.kernels.top_lists import TopLists, offer
from mr.related.cells import (
    add_packed,
    add_product,
    add_relative,
    add_wide,
    read_packed,
    read_product,
    read_wide,
    spill,
)
from mr.related.heads import Batches, add_head, settle
from mr.related.measures import CORRELATION, PEARSON
from mr.related.scores import (
    Scoring,
    Sums,
    cancels,
    correlation_may_exceed,
    other_may_exceed,
    pair_scores,
)
from mr.related.sieve import DENSE, MOST_COUNTED, TESTED, Sieve, let_pass, sift
from mr.related.tiles import Tile, row_width

_VISITS_AHEAD = 4
_PAIRS_AHEAD = 12
_MOST_FETCHED = 320  # entries of a visit: after these, the processor fetches ahead by itself


class Ranking(NamedTuple):
    scoring: Scoring
    ranks: Array  # by item: its place in the order of ids
    listable: Array  # by item: whether others' lists may hold it
    lists: TopLists  # by item


class Packing(NamedTuple):
    terms: Array
    capacity: int
    origin: float
    batches: Batches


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
        fits = stop - start <= packing.capacity
        if fits and row >= tile.heads.rows:
            _relate_packed(tile, row, sieve, ranking, packed, packing.terms, packing.origin)
            continue
        for batch in range(start, stop, packing.capacity):
            end = min(batch + packing.capacity, stop)
            if row < tile.heads.rows:
                _add_with_heads(tile, row, batch, end, packed, packing)
            else:
                _add_all_packed(tile, batch, end, packed, packing.terms)
            if not fits:
                spill(packed, wide, row_width(tile, row), packing.origin)
        if fits:
            _sweep_packed(tile, row, sieve, ranking, packed, packing.origin)
        else:
            _sweep_spilt(tile, row, sieve, ranking, wide, 0.0)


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
    """The few pairs whose plain sums cancel are summed again, from their first values."""
    for row in range(first, last):
        put_off = _relate_wide(tile, row, sieve, ranking, cells, None, 0.0)
        if put_off:
            _relate_relative(tile, row, sieve, put_off, ranking, cells, None, 0.0)


@inlined
def _fetch_ahead(tile: Tile, at: int) -> None:
    visit = tile.visits[min(at + _VISITS_AHEAD, len(tile.visits) - 1)]
    start = np.int64(visit.start)
    for part in range(start, min(np.int64(visit.stop), start + _MOST_FETCHED), 64):
        for step in range(0, 64, per_cache_line(tile.columns)):
            prefetch(tile.columns, part + step)
        for step in range(0, 64, per_cache_line(tile.values)):
            prefetch(tile.values, part + step)


@subroutine
def _add_with_heads(
    tile: Tile, row: int, first: int, last: int, cells: Array, packing: Packing
) -> None:
    heads, width, reach, terms = tile.heads, row_width(tile, row), 0, packing.terms
    for at in range(first, last):
        # A visit leads to a head, and that to entries: each is fetched before the next is needed.
        prefetch(tile.visits, at + 18 * _VISITS_AHEAD)
        prefetch(heads.of_user, tile.visits[min(at + 6 * _VISITS_AHEAD, last - 1)].start)
        ahead = tile.visits[min(at + 2 * _VISITS_AHEAD, last - 1)]
        rest, stop = np.int64(heads.of_user[ahead.start].rest), np.int64(ahead.stop)
        stop *= stop > rest
        for step in range(0, 160, 32):
            prefetch(tile.columns, min(rest + step, stop))
        for step in range(0, 160, 64):
            prefetch(tile.values, min(rest + step, stop))
        user, x = tile.visits[at].start, tile.visits[at].value
        reach = max(reach, add_head(heads, user, x, width, packing.batches))
        for entry in range(np.uint64(heads.of_user[user].rest), np.uint64(tile.visits[at].stop)):
            add_packed(cells, tile.columns[entry], x, tile.values[entry], terms)
    settle(heads, packing.batches, reach, width, cells)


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
    add: Callable[..., None], read: Callable[[Array, int, float], Sums], words: int
) -> tuple[Callable[..., Any], ...]:
    """The steps of a row, compiled for one kind of cell.

    Those that rank pairs give the number that they put off, and leave those passed in the sieve.
    """
    may_cancel = add is add_wide

    @inlined
    def is_unsure(sums: Sums, scoring: Scoring) -> bool:
        return may_cancel and cancels(sums) & (sums.n >= scoring.min_common)

    @subroutine
    def add_all(tile: Tile, first: int, last: int, cells: Array, terms: Any) -> None:
        for at in range(first, last):
            _fetch_ahead(tile, at)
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
    def relate_passed(
        tile: Tile,
        row: int,
        sieve: Sieve,
        passed: int,
        ranking: Ranking,
        cells: Array,
        terms: Any,
        origin: float,
    ) -> int:
        """Sum and rank the pairs that passed, and clear their cells."""
        put_off, least = 0, min(ranking.scoring.min_common, MOST_COUNTED)
        add_passed(tile, row, sieve.counts, least, cells, terms)
        for at in range(np.uint64(passed)):
            column = sieve.passed[at]
            ahead = sieve.passed[min(at + np.uint64(_PAIRS_AHEAD), np.uint64(passed))]
            prefetch(ranking.lists.floors, tile.first_column + ahead)
            prefetch(ranking.scoring.inverse_norms, tile.first_column + ahead)
            sums, sieve.counts[column] = read(cells, column, origin), 0
            if is_unsure(sums, ranking.scoring):
                put_off = let_pass(sieve, put_off, column)
            elif sums.n >= ranking.scoring.min_common:
                _rank_pair(tile.first_row + row, tile.first_column + int(column), sums, ranking)
            for word in range(words):
                cells[np.uint64(words * column + word)] = 0
        return put_off

    @inlined
    def test(
        item: int,
        first: int,
        start: int,
        count: int,
        ranking: Ranking,
        cells: Array,
        origin: float,
        weights: Array | None,
    ) -> np.uint64:
        """A bit for each pair that may be listed. With no store or look-up, it is vectorised."""
        scoring, floors, hopeful = ranking.scoring, ranking.lists.floors, np.uint64(0)
        for at in range(count):
            floor = min(floors[np.uint64(item)], floors[np.uint64(first + at)])
            sums = read(cells, start + at, origin)
            if weights is None:
                may = other_may_exceed(scoring, item, first + at, sums, floor)
            else:
                may = correlation_may_exceed(sums, weights[at], floor)
            may = may & (sums.n >= scoring.min_common) | is_unsure(sums, scoring)
            hopeful |= np.uint64(may) << np.uint64(at)
        return hopeful

    @subroutine
    def sweep(
        tile: Tile, row: int, sieve: Sieve, ranking: Ranking, cells: Array, origin: float
    ) -> int:
        """Rank all of a row's pairs, and clear their cells."""
        item, put_off = tile.first_row + row, 0
        for start in range(0, row_width(tile, row), TESTED):
            count = min(TESTED, row_width(tile, row) - start)
            first, weights = tile.first_column + start, sieve.weights
            if ranking.scoring.measure in (PEARSON, CORRELATION):
                for at in range(count):
                    n = read(cells, start + at, origin).n
                    weights[at] = ranking.scoring.weights[np.uint64(n)]
                hopeful = test(item, first, start, count, ranking, cells, origin, weights)
            else:
                hopeful = test(item, first, start, count, ranking, cells, origin, None)
            while hopeful:
                at = int(np.int64(trailing_zeros(hopeful)))
                hopeful &= hopeful - np.uint64(1)
                sums = read(cells, start + at, origin)
                if is_unsure(sums, ranking.scoring):
                    put_off = let_pass(sieve, put_off, start + at)
                else:
                    _rank_pair(item, first + at, sums, ranking)
            for at in range(words * count):
                cells[np.uint64(words * start + at)] = 0
        return put_off

    @inlined
    def relate(
        tile: Tile,
        row: int,
        sieve: Sieve,
        ranking: Ranking,
        cells: Array,
        terms: Any,
        origin: float,
    ) -> int:
        passed = sift(tile, row, sieve, min(ranking.scoring.min_common, MOST_COUNTED))
        if passed != DENSE:
            return relate_passed(tile, row, sieve, passed, ranking, cells, terms, origin)
        add_all(tile, tile.visit_offsets[row], tile.visit_offsets[row + 1], cells, terms)
        return sweep(tile, row, sieve, ranking, cells, origin)

    return relate, add_all, sweep, relate_passed


_relate_packed, _add_all_packed, _sweep_packed, _ = _for_cells(add_packed, read_packed, 2)
_relate_products, _, _, _ = _for_cells(add_product, read_product, 2)
_relate_wide, _, _, _ = _for_cells(add_wide, read_wide, 8)
_, _, _sweep_spilt, _relate_relative = _for_cells(add_relative, read_wide, 8)
