"""The MapReduce that finds the contexts, (left word, right word), that several words share."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from mr.adjacency.pairs import distinct, marked, packed, unpacked
from mr.columns import Array, offsets_of
from mr.job import BlockJob, Pairs
from mr.kernels.grouping import count_codes, gather, group_rows
from mr.kernels.jit import kernel
from mr.kernels.spans import number_keys
from mr.records import Manifest, Part, Piece
from mr.vocabulary.lookup import Vocabulary

_BYTES_PER_USE = 160  # what a reducer takes for a word in a context
_CACHED_USES = 1 << 18
_MIXER = np.uint64(0xD6E8FEB86659FD93)


class ContextsJob(BlockJob):
    """Map: a chunk -> its distinct (context, word), in partitions by a hash of the context.
    Reduce: a partition -> "pairs" of (word, context) for its contexts that have two words or more.
    """

    chunks: Manifest
    vocabulary: Manifest

    def splits(self) -> list[Any]:
        uses, resources = self.chunks.counters()["tokens"], self.resources
        to_fit = uses * _BYTES_PER_USE * resources.threads / resources.memory
        partitions = math.ceil(max(to_fit, min(uses / _CACHED_USES, 128), resources.tasks))
        numbers = range(len(self.chunks.pieces_named("chunk")))
        return [[partitions, own] for own in self.shared_out(numbers)]

    def map_split(self, split: Any) -> Pairs:
        partitions, numbers = split
        vocabulary, pieces = Vocabulary(self, self.vocabulary), self.chunks.pieces_named("chunk")

        def spread(number: int) -> Piece:
            file = self.read(pieces[number])
            tokens = gather(vocabulary.numbers_of(number), file.array("tokens"))
            contexts, words = _uses(tokens, offsets_of(file.array("lengths")))
            self.advance(0.5 / len(pieces))
            return self.write("uses", _partitioned(contexts, words, partitions))

        stored = self.in_threads(spread, numbers)
        for own in self.shared_out(range(partitions)):
            yield [own[0], own[-1] + 1, partitions], stored

    def reduce_key(self, key: list[int], values: list[list[Piece]]) -> Iterator[Part]:
        first, last, partitions = key
        files = self.in_threads(self.read, [piece for pieces in values for piece in pieces])

        def shared(partition: int) -> Part:
            spans = [(file, file.array("starts", partition, partition + 2)) for file in files]
            contexts, words = (
                np.concatenate([file.array(name, *span) for file, span in spans])
                for name in ("contexts", "words")
            )
            pairs, count = _shared_uses(contexts, words)
            self.advance(0.5 / partitions)
            pieces = {"pairs": self.write("pairs", marked(pairs))}
            return Part("pairs", partition, pieces, {"contexts": count}, {"own_neighbours": count})

        yield from self.in_threads(shared, range(first, last))


def _uses(tokens: Array, firsts: Array) -> tuple[Array, Array]:
    """The context and the word of each token that is neither first nor last in its line."""
    count = len(tokens) - 2 * (len(firsts) - 1)
    contexts, words = np.empty(count, np.uint64), np.empty(count, np.uint32)
    _slide(tokens, firsts, contexts, words)
    return contexts, words


def _without_repeats(contexts: Array, words: Array) -> tuple[Array, Array, Array]:
    """The distinct contexts, and the distinct uses as codes into them and words."""
    codes, firsts = number_keys(contexts)
    return gather(contexts, firsts), *unpacked(distinct(packed(codes, words)))


def _partitioned(contexts: Array, words: Array, partitions: int) -> dict[str, Array]:
    """Repeats go first: a popular query would overfill its partition."""
    known, codes, words = _without_repeats(contexts, words)
    contexts = gather(known, codes)
    hashes = (contexts * _MIXER >> np.uint64(32)) * np.uint64(partitions) >> np.uint64(32)
    order, starts = group_rows(hashes.astype(np.uint32), partitions)
    return {"starts": starts, "contexts": gather(contexts, order), "words": gather(words, order)}


def _shared_uses(contexts: Array, words: Array) -> tuple[Array, int]:
    known, codes, words = _without_repeats(contexts, words)
    sizes = count_codes(codes.copy(), len(known))
    shared = sizes[sizes > 1]
    numbers = np.repeat(np.arange(len(shared), dtype=np.uint32), shared)
    return packed(words[np.repeat(sizes > 1, sizes)], numbers), len(shared)


@kernel
def _slide(tokens: Array, firsts: Array, contexts: Array, words: Array) -> None:
    filled = 0
    for line in range(len(firsts) - 1):
        for at in range(firsts[line] + 1, firsts[line + 1] - 1):
            contexts[filled] = np.uint64(tokens[at - 1]) << np.uint64(32) | tokens[at + 1]
            words[filled] = tokens[at]
            filled += 1
