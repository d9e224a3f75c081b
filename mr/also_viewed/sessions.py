"""Cutting each visitor's views into sessions, which then take the place of visitors."""

from collections.abc import Iterator

import numpy as np

from mr.also_viewed.digests import as_keys
from mr.also_viewed.views import pages_in_use
from mr.columns import encode, join_texts, offsets_of, text_buffers
from mr.job import BlockJob
from mr.records import Manifest, Part
from mr.tables.buckets import BUCKETS, Partition, bucketed, plan_partitions
from mr.tables.reader import Coded

_MEMORY_PER_VIEW = 200


class SessionsJob(BlockJob):
    """Map only: ranges of visitor buckets -> "rows" as parsed, but keyed by visitor and start."""

    views: Manifest
    gap: int  # seconds

    def splits(self) -> list[list[tuple[int, int]]]:
        views = self.views.counters()["views"]
        return self.shared_out(plan_partitions(views, _MEMORY_PER_VIEW, self.resources))

    def reused_parts(self) -> list[Part]:
        return [Part("read", counters={"source_rows": self.views.counters()["source_rows"]})]

    def map_split(self, split: list[tuple[int, int]]) -> Iterator[Part]:
        files = self.in_threads(self.read, self.views.pieces_named("rows"))
        own_pages = self.in_threads(lambda file: file.texts("item.ids"), files)
        numbers, pages = encode(join_texts(own_pages))
        numbering = np.split(numbers, offsets_of(np.array([len(own) for own in own_pages]))[1:-1])

        def cut(buckets: tuple[int, int]) -> Part:
            partition = Partition(files, *buckets)
            visitors, times = partition.keys(), partition.numbers("moment").astype(np.int64)
            self.advance((buckets[1] - buckets[0]) / BUCKETS)
            if not len(times):
                return Part("sessions", buckets[0])
            order = np.lexsort([times, visitors.of_row])
            visitor, times = visitors.of_row[order], times[order]
            begins = np.append(True, (np.diff(visitor) != 0) | (np.diff(times) > self.gap))
            digests = text_buffers(visitors.ids)[1].view(np.int64).reshape(-1, 2)
            keys = as_keys(np.column_stack([digests[visitor[begins]], times[begins]]))
            sessions = Coded(np.cumsum(begins, dtype=np.uint32) - np.uint32(1), keys)
            viewed = pages_in_use(partition.codes("item", numbering)[order], pages)
            rows = self.write("rows", bucketed({"user": sessions, "item": viewed}))
            return Part("sessions", buckets[0], {"rows": rows}, {"sessions": len(keys)})

        yield from self.in_threads(cut, split)
