"""The base of jobs that compare all nodes with each other, one tile of the triangle at a time."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mr.adjacency.overlaps import Overlaps
from mr.adjacency.pairs import Adjacency, Block
from mr.columns import offsets_of, texts_from_buffers
from mr.job import BlockJob, Pairs
from mr.records import Manifest, Piece
from mr.tables.ordered import write_run

Finder = Callable[[Block, range, int], Iterator[Overlaps]]  # left block, its rows, room for pairs

_BYTES_PER_PAIR = 96  # of a block: as loaded, on the left and on the right
_BYTES_PER_TALLY = 8  # for each of its nodes, on each thread
_BYTES_PER_OVERLAP = 400  # output takes a third of the budget
_MOST_ROOM = 1 << 20
_LEAST_SHARE = 1 << 14  # of a block's pairs, for one thread at a time


class TileJob(BlockJob):
    """Map: a tile -> runs of "pair", with its "count" or, as raw uint32, its "members".

    A subclass chooses the kernel, and reduces the runs to a result.
    """

    vocabulary: Manifest
    pairs: Manifest

    listed = False  # whether the kernel gives members

    def finder(self, right: Block) -> Finder:
        raise NotImplementedError

    @property
    def nodes(self) -> int:
        return self.vocabulary.counters()["distinct"]

    def splits(self) -> list[Any]:
        adjacency = Adjacency(self, self.pairs)
        blocks = math.ceil(math.sqrt(2 * self.resources.tasks + 0.25) - 0.5)  # a tile for each task
        size = max(adjacency.size, self.nodes) // blocks + 1
        each = _BYTES_PER_PAIR + _BYTES_PER_TALLY * self.resources.threads
        ranges = adjacency.ranges(self.nodes, min(size, self.resources.memory // each + 1))
        tiles = [[left, right] for at, right in enumerate(ranges) for left in ranges[: at + 1]]
        return [[1 / len(tiles), own] for own in self.shared_out(tiles)]

    def map_split(self, split: Any) -> Pairs:
        share, tiles = split
        adjacency = Adjacency(self, self.pairs)
        empty = Overlaps(np.empty(0, np.uint64), *np.empty((2, 0), np.uint32))
        yield "runs", self._stored(empty)
        for span, column in itertools.groupby(tiles, lambda tile: tile[1]):
            right = adjacency.block(*span)
            find = self.finder(right)
            for own, _ in column:
                left = right if own == span else adjacency.block(*own)
                for run in self._runs_of(left, find, share):
                    yield "runs", run
            del left, right, find

    def _runs_of(self, left: Block, find: Finder, share: float) -> Iterator[Piece]:
        threads = self.resources.threads
        room = min(self.resources.memory // threads // _BYTES_PER_OVERLAP + 1, _MOST_ROOM)
        step = max(len(left.neighbours) // (4 * threads), _LEAST_SHARE)
        cuts = np.flatnonzero(np.diff(left.offsets[:-1] // step)) + 1
        bounds = [0, *cuts.tolist(), len(left.offsets) - 1]

        def store(rows: range) -> list[Piece]:
            runs = []
            for overlaps in find(left, rows, room):
                runs.append(self._stored(overlaps))
                self.advance(0)
            self.advance(share / (len(bounds) - 1))
            return runs

        shares = itertools.starmap(range, itertools.pairwise(bounds))
        return itertools.chain.from_iterable(self.in_threads(store, shares))

    def _stored(self, overlaps: Overlaps) -> Piece:
        keys = {"pair": overlaps.pairs}
        if not self.listed:
            return write_run(self, keys, {"count": overlaps.counts})
        raw = texts_from_buffers(4 * offsets_of(overlaps.counts), overlaps.members.view(np.uint8))
        return write_run(self, keys, {"members": raw})
