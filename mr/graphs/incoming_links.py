"""The last step of IncomingLinks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mr.adjacency.pairs import Adjacency
from mr.graphs.lists import named_lists
from mr.job import BlockJob
from mr.records import Manifest, Part
from mr.tables.results import Batch, made_ahead, write_result
from mr.vocabulary.lookup import Vocabulary

_MEMORY_PER_LINK = 256  # leaves room for the names and the batches being written
_CACHED_LINKS = 1 << 19


class LinkingPagesJob(BlockJob):
    """Map only, in one task: sorted (target, source) pairs -> the result, a range at a time."""

    vocabulary: Manifest
    pairs: Manifest

    def splits(self) -> list[None]:
        return [None]

    def map_split(self, split: None) -> Iterator[Part]:
        vocabulary, links = Vocabulary(self, self.vocabulary), Adjacency(self, self.pairs)
        memory, tally = self.resources.memory, {"links": 0}
        size = min(memory // _MEMORY_PER_LINK + 1, max(_CACHED_LINKS, links.size // 256))
        ranges = links.ranges(len(vocabulary), size)

        def batches() -> Iterator[Batch]:
            for first, last in ranges:
                _, offsets, sources = links.block(first, last)
                linked = np.flatnonzero(np.diff(offsets))
                keys, offsets = {"page": first + linked}, np.append(offsets[linked], len(sources))
                tally["links"] += len(sources)
                yield from named_lists(vocabulary, keys, "linking_pages", offsets, sources, memory)
                self.advance(1 / len(ranges))

        result = write_result(self, "incoming_links", made_ahead(batches()))
        yield replace(result, counters=result.counters | tally)
