"""The last step of MutualFriends."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mr.adjacency.overlaps import inverted, of_all_pairs, of_linked_pairs
from mr.adjacency.pairs import Adjacency, Block, unpacked
from mr.adjacency.tiles import Finder, TileJob
from mr.columns import text_buffers
from mr.errors import UsageError
from mr.graphs.lists import named_lists
from mr.records import Part, Piece
from mr.tables.ordered import merged
from mr.tables.results import Batch, made_ahead, write_result
from mr.vocabulary.lookup import Vocabulary

_MEMORY_PER_FRIEND = 64


class FriendPairsJob(TileJob):
    """Map: a tile of people -> friends, with the friends they share. Reduce: the result."""

    listed = True

    def finder(self, right: Block) -> Finder:
        return lambda left, rows, room: of_linked_pairs(left, rows, right, self.nodes, room)

    def reduce_key(self, key: str, runs: list[Piece]) -> Iterator[Part]:
        vocabulary, memory = Vocabulary(self, self.vocabulary), self.resources.memory

        def batches() -> Iterator[Batch]:
            for rows in merged(self, runs):
                keys = dict(zip(("person", "other_person"), unpacked(rows["pair"]), strict=True))
                offsets, raw = text_buffers(rows["members"])
                lists = offsets // 4, raw.view(np.uint32)
                yield from named_lists(vocabulary, keys, "mutual_friends", *lists, memory)

        yield write_result(self, "mutual_friends", made_ahead(batches()))


class AllPairsJob(FriendPairsJob):
    """The same for any two people."""

    max_mentions: int

    def finder(self, right: Block) -> Finder:
        index = inverted(right)
        return lambda left, rows, room: of_all_pairs(left, rows, index, 1, room, listed=True)

    def splits(self) -> list[Any]:
        """Someone with d friends is in the lists of d (d − 1) / 2 pairs."""
        friends, mentions, (most, hub) = Adjacency(self, self.pairs), 0.0, (0, 0)
        for first, last in friends.ranges(self.nodes, self.resources.memory // _MEMORY_PER_FRIEND):
            degrees = np.diff(friends.block(first, last).offsets)
            mentions += (degrees * (degrees - 1.0)).sum() / 2
            most, hub = max((most, hub), (degrees.max(), first + int(degrees.argmax())))
        if mentions > self.max_mentions:
            name = Vocabulary(self, self.vocabulary).names(np.array([hub]))[0].as_py()
            raise UsageError(
                f"With --all-pairs the lists would hold {mentions:,.0f} names, and --max-mentions "
                f"allows {self.max_mentions:,}. {name!r} alone has {most:,} friends. Leave out "
                "--all-pairs, or raise --max-mentions if the disk has room."
            )
        return super().splits()
