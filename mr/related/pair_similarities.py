"""MapReduce 3: every pair's score, tile by tile, keeping each item's best candidates."""

import itertools
import threading
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from mr.columns import Array
from mr.errors import UsageError
from mr.heap import release_freed_memory
from mr.kernels.top_lists import ENTRY, TopLists, drain, empty_lists
from mr.records import Part
from mr.related.accumulate import (
    Packing,
    Ranking,
    relate_floats,
    relate_levels,
    relate_products,
)
from mr.related.bm25 import bm25_weighted
from mr.related.candidates import CandidatesJob
from mr.related.cells import aligned_zeros
from mr.related.decimals import whole_scale
from mr.related.grid import Grid, find_grid
from mr.related.heads import HEAD_BYTES_PER_ENTRY, empty_batches
from mr.related.measures import COSINE, MEASURES, Measure, Method
from mr.related.postings import read_postings, read_tally, stored_postings
from mr.related.scores import Scoring, scoring_for
from mr.related.sieve import empty_sieve
from mr.related.tile_loader import Share, TileLoader
from mr.related.tiles import MOST_ENTRIES, Block, Tile, cut_block, plan_blocks

_BATCHES_PER_THREAD = 200


class PairSimilaritiesJob(CandidatesJob):
    """map     partitions of postings, cut by item block -> (tile, a partition's share of it)
    reduce  one tile -> "candidates" of each of its blocks: item numbers and list entries
    """

    above_chance: bool = False
    on_trial: bool = False  # a measure that the data does not suit then just finds nothing

    @cached_property
    def method(self) -> Method:
        return super().method.for_pairs()

    @property
    def _measure(self) -> Measure:
        return MEASURES[self.method.measure]

    @cached_property
    def _values(self) -> set[float] | None:
        """The distinct values, if each partition has few."""
        levels = [part.facts["levels"] for part in self.postings.of_kind("postings")]
        return None if None in levels or self._measure.weighted else set().union(*levels)

    @cached_property
    def _grid(self) -> Grid | None:
        values = self._values if self._measure.uses_values else {1.0}
        return find_grid(values) if values else None

    @cached_property
    def _meetings(self) -> Array:
        return read_tally(self, self.postings, "meetings")

    @cached_property
    def _capacities(self) -> Array:
        """The longest that each list can get: a listed pair takes `min_common` meetings."""
        least = self.method.min_common
        enough = self.users >= least
        longest = min(self.top, int(np.count_nonzero(enough)) - 1)
        return np.clip(self._meetings // least, 0, max(longest, 0)) * enough  # type: ignore[no-any-return]

    @cached_property
    def _blocks(self) -> list[Block]:
        """They end at the last item that has enough users for a pair."""
        users = np.trim_zeros(self.users * (self._capacities > 0), "b")
        if not len(users):
            return []
        entry_bytes = 16 + HEAD_BYTES_PER_ENTRY if self._grid else 29
        list_bytes = 3 * ENTRY.itemsize * self._capacities[: len(users)] + 80
        item_bytes = entry_bytes * users + self.resources.threads * list_bytes
        return plan_blocks(users, item_bytes, self.resources.memory, self.resources.tasks)

    def splits(self) -> list[list[int]]:
        if self._measure.needs_variance and self._values and len(self._values) == 1:
            if self.on_trial:
                return []
            raise UsageError(
                f"Every value is {min(self._values):g}, so no item varies and Pearson's "
                "correlation is undefined. Use a measure of presence, "
                "such as --measure ochiai, or --measure auto."
            )
        return (
            self.shared_out(range(len(self.postings.of_kind("postings")))) if self._blocks else []
        )

    def map_split(self, split: list[int]) -> Iterator[tuple[Any, Any]]:
        parts, blocks = self.postings.of_kind("postings"), self._blocks
        counters, weighted = self.postings.counters(), self._measure.weighted
        fits = counters["entries"] < min(self.resources.memory / 29, MOST_ENTRIES)
        totals = read_tally(self, self.postings, "totals") if weighted else None

        def cut(number: int) -> list[Any]:
            whole = parts[number].pieces["postings"]
            if totals is not None:
                postings = read_postings(self, parts[number])
                postings = bm25_weighted(postings, totals, counters["items"])
            elif len(blocks) == 1 and fits:
                return [whole]
            else:
                postings = stored_postings(self.read(whole))
            return [self.write("block", cut_block(postings, block)._asdict()) for block in blocks]

        for number, pieces in zip(split, self.in_threads(cut, split), strict=True):
            for row, row_piece in enumerate(pieces):
                for column, column_piece in enumerate(pieces[: row + 1]):
                    yield [row, column], [number, row_piece, column_piece]

    def reduce_key(self, key: list[int], values: list[Any]) -> Iterator[Part]:
        rows, columns = (self._blocks[at] for at in key)
        parts, measure, method = self.postings.of_kind("postings"), self._measure, self.method
        shares = [
            Share(row, column, None if measure.weighted else parts[at].facts["levels"])
            for at, row, column in sorted(values)
        ]
        users, all_users = self.users, self.postings.counters()["users"]
        release_freed_memory()
        scale = None if measure.weighted else whole_scale([part.facts for part in parts])
        loader = TileLoader(self, self._grid, scale, with_squares=measure.code == COSINE)
        tile, squares = loader.load(rows, columns, shares, users, self._meetings)
        scoring = scoring_for(measure, method.min_common, method.shrink, all_users, users, squares)
        scoring = scoring._replace(above_chance=self.above_chance)
        listable, accounts = self.listable
        if key == [0, 0]:
            yield from accounts

        of_threads = self._relate(tile, scoring, listable)
        del tile  # what follows takes its memory

        def store(thread: int) -> list[Part]:
            (items, entries), stored = drain(of_threads[thread], ranked=False), []
            for block in sorted(set(key)):
                place = slice(*items.searchsorted(np.array(self._blocks[block], items.dtype)))
                own_key = [block, *key, thread]
                stored.append(self.store_candidates(own_key, items[place], entries[place]))
            return stored

        yield from itertools.chain(*self.in_threads(store, range(len(of_threads))))

    def _relate(self, tile: Tile, scoring: Scoring, listable: Array) -> list[TopLists]:
        """Threads take batches of rows in turn, and each keeps lists of its own."""
        row_count, threads = len(tile.visit_offsets) - 1, self.resources.threads
        capacities = np.zeros_like(self._capacities)
        for first, count in ((tile.first_row, row_count), (tile.first_column, tile.column_count)):
            capacities[first : first + count] = self._capacities[first : first + count]
        tiles = len(self._blocks) * (len(self._blocks) + 1) // 2

        batch_count = min(threads * _BATCHES_PER_THREAD, 1 + len(tile.visits) // 1000)
        visits = np.linspace(0, len(tile.visits), batch_count + 1)
        bounds = np.searchsorted(tile.visit_offsets, visits).tolist()
        of_thread: dict[int, tuple[Ranking, Callable[[int, int], None]]] = {}

        def relate(rows: tuple[int, int]) -> None:
            if (thread := threading.get_ident()) not in of_thread:
                ranking = Ranking(scoring, self.ranks, listable, empty_lists(capacities))
                of_thread[thread] = ranking, self._kernel(tile, ranking)
            of_thread[thread][1](*rows)
            self.advance(1 / (batch_count * tiles))

        self.in_threads(relate, itertools.pairwise(bounds))
        return [ranking.lists for ranking, _ in of_thread.values()]

    def _kernel(self, tile: Tile, ranking: Ranking) -> Callable[[int, int], None]:
        """What ranks the pairs of a range of rows, with cells of its own."""
        width, sieve = tile.column_count, empty_sieve(tile.column_count)
        if grid := self._grid:
            cells = aligned_zeros((2 * width,), np.int64), aligned_zeros((8 * width,), float)
            packing = Packing(grid.terms(), grid.capacity(), grid.origin, empty_batches(width))
            return lambda a, b: relate_levels(tile, a, b, sieve, ranking, *cells, packing)
        relate, words = (relate_floats, 8) if self._measure.needs_variance else (relate_products, 2)
        floats = aligned_zeros((words * width,), float)
        return lambda a, b: relate(tile, a, b, sieve, ranking, floats)
