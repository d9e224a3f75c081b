"""The last step of ImportantTokens."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mr.columns import take, texts_of
from mr.job import BlockJob
from mr.records import Manifest, Part
from mr.tables.ordered import plain_batch
from mr.tables.results import Batch, write_result


class LabelTokensJob(BlockJob):
    """Map only, in one task: the vocabulary's ranges, which are in order -> the result."""

    vocabulary: Manifest
    min_queries: int

    def splits(self) -> list[None]:
        return [None]

    def map_split(self, split: None) -> Iterator[Part]:
        labels, pieces = texts_of(["REGULAR", "IMPORTANT"]), self.vocabulary.pieces_named("range")
        tally = {"important": 0}

        def batches() -> Iterator[Batch]:
            for piece in pieces:
                file = self.read(piece)
                important = file.array("counts") >= self.min_queries
                tally["important"] += int(np.count_nonzero(important))
                label = take(labels, important.view(np.uint8))
                yield plain_batch({"token": file.texts("names"), "label": label})
                self.advance(1 / len(pieces))

        result = write_result(self, "important_tokens", batches())
        yield replace(result, counters=result.counters | tally)
