"""The MapReduce that merges the chunks' own sorted names: a sample sort."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from mr.arrays import ArrayFile
from mr.columns import Array, Texts, join_texts, narrowed, offsets_of, take, text_buffers
from mr.job import BlockJob, Pairs
from mr.records import Manifest, Part, Piece
from mr.vocabulary.sorting import count_below, rank_texts, sort_order

_MARK_EVERY = 256
_BYTES_PER_NAME, _BYTES_PER_LETTER = 128, 6  # what merging takes
_CACHED_BYTES = 64 << 20  # larger ranges merge more slowly


def listing(names: Texts) -> dict[str, Array | Texts]:
    """The arrays by which a chunk's piece takes part. `names` are distinct and sorted."""
    marked = np.arange(0, len(names), min(len(names) // 16 + 1, _MARK_EVERY))
    edges = np.append(marked, len(names))
    weights = edges * _BYTES_PER_NAME + text_buffers(names)[0][edges] * _BYTES_PER_LETTER
    return {"marks": take(names, marked), "mark_weights": np.diff(weights), "names": names}


class VocabularyJob(BlockJob):
    """Map: a chunk's names -> where each range of the alphabet starts among them.
    Reduce: a range from all chunks -> a "range" part with its distinct "names".

    If the chunks have "counts", the range has their sums. Otherwise it has "codes": for each chunk
    in turn, from "code_starts" on, the place of each of its names within the range.
    """

    chunks: Manifest

    def splits(self) -> list[Any]:
        def sample(piece: Piece) -> tuple[Texts, Array]:
            file = self.read(piece)
            return file.texts("marks"), file.array("mark_weights")

        pieces = self.chunks.pieces_named("chunk")
        samples, sample_weights = zip(*self.in_threads(sample, pieces), strict=True)
        marks = join_texts(samples)
        order = sort_order(marks)
        weights = offsets_of(np.concatenate(sample_weights)[order])
        memory, threads = self.resources.memory, self.resources.threads
        size = min(memory // threads, max(_CACHED_BYTES, weights[-1] // 256))
        size = max(min(size, weights[-1] // self.resources.tasks), 1)
        _, bounds = rank_texts(
            take(marks, order[np.flatnonzero(np.diff(weights[:-1] // size)) + 1])
        )
        stored = self.write("bounds", {"bounds": bounds})
        return [[stored, numbers] for numbers in self.shared_out(range(len(pieces)))]

    def map_split(self, split: Any) -> Pairs:
        stored, numbers = split
        bounds, pieces = self.read(stored).texts("bounds"), self.chunks.pieces_named("chunk")

        def cut(number: int) -> list[int]:
            names = self.read(pieces[number]).texts("names")
            return [0, *count_below(names, bounds).tolist(), len(names)]

        shares = self.shared_out(range(len(bounds) + 1))
        for number, cuts in zip(numbers, self.in_threads(cut, numbers), strict=True):
            for ranges in shares:
                yield ranges[0], [number, cuts[ranges[0] : ranges[-1] + 2]]

    def reduce_key(self, first_range: int, values: list[Any]) -> Iterator[Part]:
        files = self.in_threads(self.read, self.chunks.pieces_named("chunk"))
        cuts = np.array([own for _, own in sorted(values)])
        total = sum(file.length("names.offsets") - 1 for file in files)

        def merge(at: int) -> Part:
            part = self._merged(first_range + at, files, cuts[:, at : at + 2])
            self.advance(float((cuts[:, at + 1] - cuts[:, at]).sum()) / max(total, 1))
            return part

        yield from self.in_threads(merge, range(cuts.shape[1] - 1))

    def _merged(self, number: int, files: list[ArrayFile], spans: Array) -> Part:
        sizes = spans[:, 1] - spans[:, 0]
        slices = list(itertools.compress(zip(files, spans, strict=True), sizes))
        codes, names = rank_texts(join_texts([f.texts("names", *span) for f, span in slices]))
        if "counts" in files[0]:
            counts = np.zeros(len(names), np.int64)
            for (file, span), own in zip(
                slices, np.split(codes, sizes[sizes > 0].cumsum()), strict=False
            ):
                counts[own] += file.array("counts", *span)
            arrays = {"counts": counts}
        else:
            arrays = {"code_starts": offsets_of(sizes), "codes": narrowed(codes)}
        piece = self.write("range", arrays | {"names": names})
        facts = {"letters": len(text_buffers(names)[1])}
        return Part("range", number, {"range": piece}, {"distinct": len(names)}, facts)
