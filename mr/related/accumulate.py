"""The pair kernel: one item's sums with all the more popular items, then the next item's.

Each pair is met once, and the sums in use are mostly those of popular items, which stay in cache.
Values on a grid are summed exactly, in packed cells of two words. Others go into wide cells of
eight floats, user by user in a fixed order, relative to the pair's first values: a large offset
costs no precision, and a constant item gives sums of exactly 0.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mr.columns import Array
from mr.kernels.intrinsics import add_two_words, prefetch
from mr.kernels.jit import inlined, kernel, subroutine
from mr.kernels.top_lists import TopLists, offer
from mr.related.grid import FIELD_BITS
from mr.related.scores import Scoring, Sums, pair_scores
from mr.related.tiles import Tile

_FIELD = (1 << FIELD_BITS) - 1
_VISITS_AHEAD = 4
_N, _X, _Y, _XX, _YY, _XY, _X0, _Y0 = range(8)


class Ranking(NamedTuple):
    scoring: Scoring
    ranks: Array  # by item: its place in the order of ids
    listable: Array  # by item: whether others' lists may hold it
    lists: TopLists  # by item


class Packing(NamedTuple):
    terms: Array
    capacity: int
    origin: float


@kernel
def relate_levels(
    tile: Tile,
    first: int,
    last: int,
    packing: Packing,
    packed: Array,
    wide: Array,
    ranking: Ranking,
) -> None:
    """Rank the pairs of rows [first, last). Cells are zero before and after."""
    for row in range(first, last):
        start, stop = tile.visit_offsets[row], tile.visit_offsets[row + 1]
        for batch in range(start, stop, packing.capacity):
            _add_levels(tile, batch, min(batch + packing.capacity, stop), packing.terms, packed)
            if stop - start > packing.capacity:
                _spill(packed, wide, _width(tile, row), packing.origin)
        if stop - start > packing.capacity:
            _harvest_wide(tile, row, wide, 0.0, ranking)
        else:
            _harvest_packed(tile, row, packed, packing.origin, ranking)


@kernel
def relate_floats(tile: Tile, first: int, last: int, wide: Array, ranking: Ranking) -> None:
    for row in range(first, last):
        _add_floats(tile, tile.visit_offsets[row], tile.visit_offsets[row + 1], wide)
        _harvest_wide(tile, row, wide, 0.0, ranking)


@inlined
def _width(tile: Tile, row: int) -> int:
    return min(tile.first_row + row - tile.first_column, tile.column_count)


@inlined
def _fetch_ahead(tile: Tile, at: int) -> None:
    visit = tile.visits[min(at + _VISITS_AHEAD, len(tile.visits) - 1)]
    for step in range(0, 96, 16):
        prefetch(tile.columns, visit.start + step)
    prefetch(tile.values, visit.start)
    prefetch(tile.values, visit.start + 64)


@subroutine
def _add_levels(tile: Tile, first: int, last: int, terms: Array, packed: Array) -> None:
    for at in range(first, last):
        _fetch_ahead(tile, at)
        visit = tile.visits[at]
        terms_of_x = terms[visit.value]
        for entry in range(np.uint64(visit.start), np.uint64(visit.stop)):
            add_two_words(packed, 2 * tile.columns[entry], terms_of_x, 2 * tile.values[entry])


@subroutine
def _add_floats(tile: Tile, first: int, last: int, wide: Array) -> None:
    for at in range(first, last):
        _fetch_ahead(tile, at)
        visit = tile.visits[at]
        for entry in range(np.uint64(visit.start), np.uint64(visit.stop)):
            cell, value = wide[tile.columns[entry]], tile.values[entry]
            x0 = cell[_X0] if cell[_N] else visit.value
            y0 = cell[_Y0] if cell[_N] else value
            x, y = visit.value - x0, value - y0
            _add_to_wide(cell, Sums(1, x, y, x * x, y * y, x * y, x0, y0))


@inlined
def _add_to_wide(cell: Array, sums: Sums) -> None:
    cell[_N] += sums.n
    cell[_X] += sums.x
    cell[_Y] += sums.y
    cell[_XX] += sums.xx
    cell[_YY] += sums.yy
    cell[_XY] += sums.xy
    cell[_X0], cell[_Y0] = sums.x0, sums.y0


@subroutine
def _spill(packed: Array, wide: Array, width: int, origin: float) -> None:
    for column in range(width):
        _add_to_wide(wide[column], _read_packed(packed[column], origin))
        packed[column, 0] = packed[column, 1] = 0


@inlined
def _read_packed(cell: Array, origin: float) -> Sums:
    n, x, xx = cell[0] & _FIELD, cell[0] >> FIELD_BITS & _FIELD, cell[0] >> 2 * FIELD_BITS
    y, yy, xy = cell[1] & _FIELD, cell[1] >> FIELD_BITS & _FIELD, cell[1] >> 2 * FIELD_BITS
    return Sums(n, float(x), float(y), float(xx), float(yy), float(xy), origin, origin)


@inlined
def _read_wide(cell: Array, _: float) -> Sums:
    x0, y0 = cell[_X0], cell[_Y0]
    return Sums(int(cell[_N]), cell[_X], cell[_Y], cell[_XX], cell[_YY], cell[_XY], x0, y0)


@inlined
def _rank_pair(row: int, column: int, sums: Sums, ranking: Ranking) -> None:
    floors = ranking.lists.floors
    row_floor, column_floor = floors[np.uint64(row)], floors[np.uint64(column)]
    forth, back = pair_scores(ranking.scoring, row, column, sums, min(row_floor, column_floor))
    if forth > row_floor and ranking.listable[column]:
        offer(ranking.lists, row, forth, sums.n, ranking.ranks[column])
    if back > column_floor and ranking.listable[row]:
        offer(ranking.lists, column, back, sums.n, ranking.ranks[row])


def _harvester(read: Callable[[Array, float], Sums], words: int) -> Callable[..., None]:
    @subroutine
    def harvest(tile: Tile, row: int, cells: Array, origin: float, ranking: Ranking) -> None:
        """Rank a row's pairs and clear their cells."""
        visits = tile.visits[tile.visit_offsets[row] : tile.visit_offsets[row + 1]]
        width, additions = _width(tile, row), 0
        for visit in visits:
            additions += int(np.int64(visit.stop) - np.int64(visit.start))
        # A sparse row retraces its additions. A dense one sweeps its cells, as one stretch.
        sweep = 2 * additions > width
        for stretch in range(1 if sweep else len(visits)):
            start = 0 if sweep else np.int64(visits[stretch].start)
            stop = width if sweep else np.int64(visits[stretch].stop)
            for at in range(np.uint64(start), np.uint64(stop)):
                column = np.uint32(at) if sweep else tile.columns[at]
                sums = read(cells[column], origin)
                if sums.n >= ranking.scoring.min_common:
                    _rank_pair(tile.first_row + row, tile.first_column + int(column), sums, ranking)
                for word in range(words):
                    cells[column, word] = 0

    return harvest


_harvest_packed = _harvester(_read_packed, 2)
_harvest_wide = _harvester(_read_wide, 8)
