"""Each user's top unseen items, as a result."""

from collections.abc import Iterator

import numpy as np

from mr.columns import take
from mr.kernels.grouping import count_codes
from mr.records import Manifest, Part, Piece
from mr.related.lists import all_lists
from mr.related.postings import read_items, stored_postings
from mr.related.recommending import neighbours_of, recommend
from mr.related.top_related import ListsJob
from mr.tables.names import names_of
from mr.tables.ordered import Columns, write_ordered, write_run


class RecommendedItemsJob(ListsJob):
    """map     partitions of postings -> ("runs", their users' picks)
    reduce  all runs -> the "result", in the order of users
    """

    seen: Manifest  # postings that no cap has thinned

    def splits(self) -> list[list[int]]:
        return self.shared_out(range(len(self.seen.of_kind("postings"))))

    def map_split(self, split: list[int]) -> Iterator[Part | tuple[str, Piece]]:
        parts, ranks = self.seen.of_kind("postings"), read_items(self, self.items).array("rank")
        neighbours = neighbours_of(all_lists(self, self.tiers, ranks, self.top), ranks)
        memory = self.resources.memory // (2 * self.resources.threads)

        def pick(number: int) -> list[tuple[Piece, int]]:
            postings = stored_postings(self.read(parts[number].pieces["postings"]))
            ids, runs = self.read(parts[number].pieces["users"]).texts("ids"), []
            for users, entries in recommend(postings, neighbours, self.top, memory):
                sizes = count_codes(users, len(ids))
                served = np.flatnonzero(sizes)
                rows = {"item": entries["other"], "score": entries["score"]}
                run = write_run(self, {"user": take(ids, served)}, rows, sizes[served])
                runs.append((run, len(served)))
            self.advance(0.5 / len(parts))
            return runs

        runs = [run for of_part in self.in_threads(pick, split) for run in of_part]
        yield from (("runs", piece) for piece, _ in runs)
        yield Part("served", split[0], counters={"covered": sum(count for _, count in runs)})

    def reduce_key(self, key: str, values: list[Piece]) -> Iterator[Part]:
        ids = read_items(self, self.items).texts("ids")
        names, accounts = names_of(self, ids, self.names)
        yield from accounts

        def present(columns: Columns) -> Columns:
            item = columns["item"]
            return {**columns, "item": take(ids, item), "name": take(names, item)}

        yield write_ordered(self, self.result, values, present, decimals=4)
        yield Part("totals", counters=dict(self.seen.counters()))
