"""MapReduce 3: every pair's score, tile by tile, keeping each item's best candidates."""

import itertools
import threading
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc

from mr.columns import Array, to_numpy
from mr.errors import UsageError
from mr.kernels.top_lists import ENTRY, drain, empty_lists
from mr.records import Manifest, Part, Source
from mr.related.accumulate import Packing, Ranking, relate_floats, relate_levels
from mr.related.grid import Grid, find_grid
from mr.related.measures import COSINE, MEASURES
from mr.related.repeats import Postings
from mr.related.scores import Scoring, scoring_for
from mr.related.tile_loader import Share, TileLoader
from mr.related.tiles import MOST_ENTRIES, Block, Tile, cut_block, plan_blocks
from mr.tables.job import TableJob
from mr.tables.schemas import ID_LIST

_BATCHES_PER_THREAD = 200


class PairSimilaritiesJob(TableJob):
    """map     partitions of postings, cut by item block -> (tile, a partition's share of it)
    reduce  one tile -> "candidates" of each of its blocks: item numbers and list entries
    """

    items: Manifest
    postings: Manifest
    block: Source
    allow: Source
    measure: str
    min_common: int
    shrink: float
    top: int
    above_chance: bool = False

    @cached_property
    def _tally(self) -> dict[str, Array]:
        file = self.read(self.postings.part("tally").pieces["tally"])
        return {name: file.array(name) for name in ("users", "meetings")}

    @cached_property
    def _values(self) -> set[float] | None:
        """The distinct values, if each partition has few."""
        levels = [part.facts["levels"] for part in self.postings.of_kind("postings")]
        return None if None in levels else set().union(*levels)

    @cached_property
    def _grid(self) -> Grid | None:
        values = self._values if MEASURES[self.measure].uses_values else {1.0}
        return find_grid(values) if values else None

    @cached_property
    def _capacities(self) -> Array:
        """The longest that each list can get: a listed pair takes `min_common` meetings."""
        enough = self._tally["users"] >= self.min_common
        longest = min(self.top, int(np.count_nonzero(enough)) - 1)
        return np.clip(self._tally["meetings"] // self.min_common, 0, max(longest, 0)) * enough  # type: ignore[no-any-return]

    @cached_property
    def _blocks(self) -> list[Block]:
        """They end at the last item that has enough users for a pair."""
        users = np.trim_zeros(self._tally["users"] * (self._capacities > 0), "b")
        if not len(users):
            return []
        entry_bytes = 15 if self._grid else 29
        list_bytes = 3 * ENTRY.itemsize * self._capacities[: len(users)] + 80
        item_bytes = entry_bytes * users + self.resources.threads * list_bytes
        return plan_blocks(users, item_bytes, self.resources.memory, self.resources.tasks)

    def splits(self) -> list[list[int]]:
        if MEASURES[self.measure].needs_variance and self._values and len(self._values) == 1:
            raise UsageError(
                f"Every value is {min(self._values):g}, so no item varies and Pearson's "
                "correlation is undefined. Use a measure of presence, such as --measure cosine."
            )
        return (
            self.shared_out(range(len(self.postings.of_kind("postings")))) if self._blocks else []
        )

    def map_split(self, split: list[int]) -> Iterator[tuple[Any, Any]]:
        parts, blocks = self.postings.of_kind("postings"), self._blocks
        entries = self.postings.counters()["entries"]

        def cut(number: int) -> list[Any]:
            whole = parts[number].pieces["postings"]
            if len(blocks) == 1 and entries < min(self.resources.memory / 29, MOST_ENTRIES):
                return [whole]
            postings = Postings(*map(self.read(whole).array, Postings._fields))
            return [self.write("block", cut_block(postings, block)._asdict()) for block in blocks]

        for number, pieces in zip(split, self.in_threads(cut, split), strict=True):
            for row, row_piece in enumerate(pieces):
                for column, column_piece in enumerate(pieces[: row + 1]):
                    yield [row, column], [number, row_piece, column_piece]

    def reduce_key(self, key: list[int], values: list[Any]) -> Iterator[Part]:
        rows, columns = (self._blocks[at] for at in key)
        parts, measure = self.postings.of_kind("postings"), MEASURES[self.measure]
        shares = [
            Share(row, column, parts[at].facts["levels"]) for at, row, column in sorted(values)
        ]
        users, all_users = self._tally["users"], self.postings.counters()["users"]
        loader = TileLoader(self, self._grid, with_squares=measure.code == COSINE)
        tile, squares = loader.load(rows, columns, shares, users)
        scoring = scoring_for(measure, self.min_common, self.shrink, all_users, users, squares)
        scoring = scoring._replace(above_chance=self.above_chance)
        listable, accounts = self._listable
        if key == [0, 0]:
            yield from accounts

        for thread, (items, entries) in enumerate(self._relate(tile, scoring, listable)):
            for block in sorted(set(key)):
                place = slice(*np.searchsorted(items, self._blocks[block]))
                piece = self.write("candidates", {"items": items[place], "entries": entries[place]})
                counters = {"candidates": len(items[place])}
                yield Part("candidates", [block, *key, thread], {"candidates": piece}, counters)

    @cached_property
    def _listable(self) -> tuple[Array, list[Part]]:
        items = self.read(self.items.part("items").pieces["items"])
        listable, accounts = np.ones(items.length("rank"), bool), []
        for source, wanted in ((self.allow, True), (self.block, False)):
            if source.files:
                (ids,), parts = self.read_lookup(source, ID_LIST)
                named = to_numpy(pc.is_in(items.texts("ids"), value_set=ids))
                listable &= named[items.array("rank")] == wanted
                accounts += parts
        return listable, accounts

    def _relate(self, tile: Tile, scoring: Scoring, listable: Array) -> list[tuple[Array, Array]]:
        """Threads take batches of rows in turn, and each keeps lists of its own."""
        ranks = self.read(self.items.part("items").pieces["items"]).array("rank")
        row_count, threads = len(tile.visit_offsets) - 1, self.resources.threads
        capacities = np.zeros_like(self._capacities)
        for first, count in ((tile.first_row, row_count), (tile.first_column, tile.column_count)):
            capacities[first : first + count] = self._capacities[first : first + count]
        grid, tiles = self._grid, len(self._blocks) * (len(self._blocks) + 1) // 2
        packing = Packing(grid.terms(), grid.capacity(), grid.origin) if grid else None

        batch_count = min(threads * _BATCHES_PER_THREAD, 1 + len(tile.visits) // 1000)
        visits = np.linspace(0, len(tile.visits), batch_count + 1)
        bounds = np.searchsorted(tile.visit_offsets, visits).tolist()
        of_thread: dict[int, tuple[Array, Array, Ranking]] = {}

        def relate(rows: tuple[int, int]) -> None:
            if (thread := threading.get_ident()) not in of_thread:
                of_thread[thread] = (
                    _aligned_zeros(tile.column_count, 2, np.int64),
                    _aligned_zeros(tile.column_count, 8, np.float64),
                    Ranking(scoring, ranks, listable, empty_lists(capacities)),
                )
            packed, wide, ranking = of_thread[thread]
            if packing:
                relate_levels(tile, *rows, packing, packed, wide, ranking)
            else:
                relate_floats(tile, *rows, wide, ranking)
            self.advance(1 / (batch_count * tiles))

        self.in_threads(relate, itertools.pairwise(bounds))
        return self.in_threads(
            lambda state: drain(state[2].lists, ranked=False), of_thread.values()
        )


def _aligned_zeros(cells: int, words: int, dtype: type) -> Array:
    """No cell straddles two cache lines."""
    room: Array = np.zeros(cells * words + 8, dtype)
    start = -room.ctypes.data % 64 // 8
    return room[start : start + cells * words].reshape(cells, words)
