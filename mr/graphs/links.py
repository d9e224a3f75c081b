"""The step that turns each chunk's links into sorted pairs of the vocabulary's numbers."""

from collections.abc import Iterator

import numpy as np

from mr.adjacency.pairs import marked, packed
from mr.job import BlockJob
from mr.kernels.grouping import gather
from mr.records import Manifest, Part
from mr.vocabulary.lookup import Vocabulary


class LinksJob(BlockJob):
    """Map only: a chunk -> "pairs" of (target, source)."""

    chunks: Manifest
    vocabulary: Manifest
    mutual: bool  # a link counts both ways, and one to oneself does not count

    def splits(self) -> list[list[int]]:
        return self.shared_out(range(len(self.chunks.pieces_named("chunk"))))

    def map_split(self, split: list[int]) -> Iterator[Part]:
        vocabulary, pieces = Vocabulary(self, self.vocabulary), self.chunks.pieces_named("chunk")

        def sort(number: int) -> Part:
            file, numbers = self.read(pieces[number]), vocabulary.numbers_of(number)
            sources, targets = (gather(numbers, file.array(end)) for end in ("sources", "targets"))
            pairs = packed(targets, sources)
            if self.mutual:
                others = sources != targets
                pairs = np.concatenate([pairs[others], packed(sources, targets)[others]])
            self.advance(1 / len(pieces))
            return Part("pairs", number, {"pairs": self.write("pairs", marked(pairs))})

        yield from self.in_threads(sort, split)
