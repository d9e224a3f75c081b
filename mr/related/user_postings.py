"""MapReduce 2: each user's items, most popular first, with one scaled value for each."""

from collections.abc import Iterator

import numpy as np

from mr.records import Manifest, Part, Piece
from mr.related.item_counts import piece_numbering
from mr.related.postings import PostingsJob, Tally
from mr.related.repeats import Rows, merge_repeats
from mr.tables.buckets import BUCKETS, Partition, plan_partitions, row_count
from mr.tables.times import NO_TIME

_MEMORY_PER_ROW = 100


class UserPostingsJob(PostingsJob):
    """map     ranges of user buckets -> "postings" for each, and ("tally", the items' so far)
    reduce  tallies -> "tally"
    """

    rows: Manifest
    items: Manifest
    repeats: str
    scale: str
    keep_times: bool = False

    def splits(self) -> list[list[tuple[int, int]]]:
        rows = row_count(self.rows)
        return self.shared_out(plan_partitions(rows, _MEMORY_PER_ROW, self.resources))

    def map_split(self, split: list[tuple[int, int]]) -> Iterator[Part | tuple[str, Piece]]:
        pieces = self.rows.pieces_named("rows")
        files = self.in_threads(self.read, pieces)
        numbering = piece_numbering(self, self.items, pieces)
        item_count = self.items.part("items").facts["count"]
        tally = Tally(item_count)
        summed, log = self.repeats == "sum", self.scale == "log"
        timed = self.keep_times or (not summed and any("time" in file for file in files))

        def post(buckets: tuple[int, int]) -> Part:
            partition = Partition(files, *buckets)
            users = partition.keys()
            times = partition.numbers("time", NO_TIME) if timed else np.empty(0)
            items = partition.codes("item", numbering)
            rows = Rows(users.of_row, items, partition.numbers("value", 1), times)
            postings, latest = merge_repeats(
                rows, len(users.ids), item_count, summed=summed, log=log, keep_times=self.keep_times
            )
            tally.add(postings)
            more = {"times": latest} if self.keep_times else {}
            part = self.store_postings(buckets[0], postings, users.ids, more)
            self.advance((buckets[1] - buckets[0]) / BUCKETS)
            return part

        yield from self.in_threads(post, split)
        yield self.store_tally(tally)
