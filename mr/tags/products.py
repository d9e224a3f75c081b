"""MapReduces 5, 6, 7, 10, 13, 14 and 15: all scores of one measure, cut to the top as they come."""

from collections.abc import Iterator

import numpy as np

from mr.columns import take
from mr.kernels.top_lists import drain, empty_lists
from mr.records import Part
from mr.tables.ordered import write_run
from mr.tags.assignments import read_assignments
from mr.tags.best import keep_best
from mr.tags.measures import MEASURES
from mr.tags.scoring import ScoringJob

_MEMORY_PER_PLACE = 160  # in a list, and on its way into a run


class BestItemsJob(ScoringJob):
    """Map only: partitions of users -> "lists", as sorted runs of user, item number and score."""

    measure: str
    top: int

    def map_split(self, split: list[int]) -> Iterator[Part]:
        measure, top = MEASURES[self.measure], min(self.top, self.items.total("profiles"))
        shelves = self.shelves(lambda at: self.items.weighted(at, measure.item, self.bm25))
        at_once = max(self.resources.memory // (_MEMORY_PER_PLACE * top), 1)
        for partition in split:
            part = self.assignments.of_kind("assignments")[partition]
            own, ids = read_assignments(self, part), self.read(part.pieces["users"]).texts("ids")
            everyone = self.users.weighted(partition, measure.user, self.bm25)
            for first in range(0, len(ids), at_once):
                users = everyone.only(
                    (everyone.owners >= first) & (everyone.owners < first + at_once)
                )
                lists = empty_lists(np.full(len(users.owners), top))
                share = len(users.owners) / self.users.total("profiles")
                for shelf in shelves():
                    self.scan(keep_best, users, own, shelf, lists, share)
                _, entries = drain(lists, ranked=True)
                rows = {"item": entries["other"], "score": entries["score"]}
                run = write_run(self, {"user": take(ids, users.owners)}, rows, lists.sizes)
                facts = {"lists": int(np.count_nonzero(lists.sizes))}
                yield Part("lists", [partition, first], {"lists": run}, facts=facts)
