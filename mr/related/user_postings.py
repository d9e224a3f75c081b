"""MapReduce 2: each user's items, most popular first, with one scaled value for each."""

import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from mr.columns import Array, Texts, encode, take, to_arrow, to_numpy
from mr.job import BlockJob
from mr.records import Manifest, Part, Piece
from mr.related.repeats import Postings, Rows, merge_repeats, tally_items
from mr.tables.buckets import BUCKETS, Partition, plan_partitions
from mr.tables.times import NO_TIME

_MEMORY_PER_ROW = 100
_MOST_LEVELS = 256


class UserPostingsJob(BlockJob):
    """map     ranges of user buckets -> "postings" for each: offsets, items, values; and "users"
                                      ("tally", each item's users and meetings so far)
    reduce  tallies -> "tally"

    A partition with few distinct values lists them as `levels`, and `values` holds their codes.
    """

    rows: Manifest
    items: Manifest
    repeats: str
    scale: str

    def splits(self) -> list[list[tuple[int, int]]]:
        rows = self.rows.counters()["source_rows"]
        return self.shared_out(plan_partitions(rows, _MEMORY_PER_ROW, self.resources))

    def map_split(self, split: list[tuple[int, int]]) -> Iterator[Part | tuple[str, Piece]]:
        pieces = self.rows.pieces_named("rows")
        files = self.in_threads(self.read, pieces)
        numbering = self._numbering(pieces)
        item_count = self.items.part("items").facts["count"]
        tally, tallying = np.zeros((2, item_count), np.int64), threading.Lock()
        timed = self.repeats == "latest" and any("time" in file for file in files)

        def post(buckets: tuple[int, int]) -> Part:
            partition = Partition(files, *buckets)
            users = partition.keys()
            times = partition.numbers("time", NO_TIME) if timed else np.empty(0)
            items = partition.codes("item", numbering)
            rows = Rows(users.of_row, items, partition.numbers("value"), times)
            summed, log = self.repeats == "sum", self.scale == "log"
            postings = merge_repeats(rows, len(users.ids), item_count, summed=summed, log=log)
            with tallying:
                tally_items(postings.offsets, postings.items, *tally)
            part = self._store(buckets[0], postings, users.ids)
            self.advance((buckets[1] - buckets[0]) / BUCKETS)
            return part

        yield from self.in_threads(post, split)
        yield "tally", self.write("tally", {"users": tally[0], "meetings": tally[1]})

    def _numbering(self, pieces: list[Piece]) -> list[Array]:
        numbers: dict[str, Array] = {}
        for part in self.items.of_kind("numbering"):
            group = self.read(part.pieces["numbers"]).array("numbers")
            numbers |= {path: group[slice(*span)] for path, span in part.facts["spans"].items()}
        return [numbers[piece.path] for piece in pieces]

    def _store(self, first_bucket: int, postings: Postings, user_ids: Texts) -> Part:
        active = np.flatnonzero(np.diff(postings.offsets))
        offsets = np.append(postings.offsets[active], postings.offsets[-1])
        values, levels = _as_levels(postings.values)
        arrays = {"offsets": offsets, "items": postings.items, "values": values}
        pieces = {
            "postings": self.write("postings", arrays),
            "users": self.write("users", {"ids": take(user_ids, active)}),
        }
        counters = {"users": len(active), "entries": len(values)}
        return Part("postings", first_bucket, pieces, counters, {"levels": levels})

    def reduce_key(self, key: str, values: list[Piece]) -> Iterator[Part]:
        files = [self.read(piece) for piece in values]
        tally: dict[str, Any] = {
            name: sum(file.array(name) for file in files) for name in ("users", "meetings")
        }
        counters = {
            "items": int(np.count_nonzero(tally["users"])),
            "pairs": int(tally["meetings"].sum()) // 2,
        }
        yield Part("tally", pieces={"tally": self.write("tally", tally)}, counters=counters)


def _as_levels(values: Array) -> tuple[Array, list[float] | None]:
    for sample in (values[:4096], values):
        codes, levels = encode(to_arrow(sample))
        if len(levels) > _MOST_LEVELS:
            return values, None
    return codes.astype(np.uint8), to_numpy(levels).tolist()
