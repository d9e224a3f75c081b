"""The last step of WordCount: from the order of the alphabet to that of the counts."""

from collections.abc import Iterator

import numpy as np

from mr.columns import offsets_of
from mr.job import BlockJob, Pairs
from mr.records import Manifest, Part, Piece
from mr.tables.ordered import Columns, write_ordered, write_run


class RankWordsJob(BlockJob):
    """Map: a range of the vocabulary -> a run, most frequent first. Reduce: the result."""

    vocabulary: Manifest

    def splits(self) -> list[list[tuple[Piece, int]]]:
        sizes = [part.counters["distinct"] for part in self.vocabulary.of_kind("range")]
        firsts = offsets_of(np.array(sizes))[:-1].tolist()
        return self.shared_out(list(zip(self.vocabulary.pieces(), firsts, strict=True)))

    def map_split(self, split: list[tuple[Piece, int]]) -> Pairs:
        def run_of(own: tuple[Piece, int]) -> Piece:
            file = self.read(own[0])
            counts = file.array("counts")
            keys = {"count": counts, "rank": own[1] + np.arange(len(counts))}
            return write_run(self, keys, {"word": file.texts("names")}, descending=["count"])

        for run in self.in_threads(run_of, split):
            yield "runs", run

    def reduce_key(self, key: str, runs: list[Piece]) -> Iterator[Part]:
        def present(rows: Columns) -> Columns:
            return {"word": rows["word"], "count": rows["count"]}

        yield write_ordered(self, "word_count", runs, present)
