"""Pairs at rest. A pair is one uint64, node << 32 | neighbour, and a piece holds them sorted.

A later step plans ranges of nodes from the pieces' marks, and reads one slice of each piece.
"""

import itertools
from typing import NamedTuple

import numpy as np

from mr.arrays import ArrayFile
from mr.columns import Array, offsets_of
from mr.job import BlockJob
from mr.kernels.grouping import count_codes
from mr.records import Manifest

_MARK_EVERY = 256


def packed(high: Array, low: Array) -> Array:
    halves = np.empty((len(high), 2), np.uint32)
    halves[:, 0], halves[:, 1] = low, high
    return halves.view(np.uint64).reshape(-1)


def unpacked(pairs: Array) -> tuple[Array, Array]:
    """Views of the high and the low halves."""
    halves = pairs.view(np.uint32)
    return halves[1::2], halves[0::2]


def distinct(pairs: Array) -> Array:
    """In order. The argument is sorted in place."""
    pairs.sort()
    repeated = np.flatnonzero(pairs[1:] == pairs[:-1])
    return np.delete(pairs, repeated) if len(repeated) else pairs


def marked(pairs: Array) -> dict[str, Array]:
    """The arrays of a piece."""
    pairs = distinct(pairs)
    places = np.arange(0, len(pairs), min(len(pairs) // 16 + 1, _MARK_EVERY))
    marks = unpacked(pairs)[0][places]
    return {"marks": marks, "mark_places": np.append(places, len(pairs)), "pairs": pairs}


class Block(NamedTuple):
    """Node first + i has the neighbours[offsets[i] : offsets[i + 1]], which are in order."""

    first: int
    offsets: Array
    neighbours: Array

    def owners(self) -> Array:
        """For each of `neighbours`, the i of its node."""
        return np.repeat(np.arange(len(self.offsets) - 1, dtype=np.uint32), np.diff(self.offsets))


class Adjacency:
    """The union of a step's "pairs" pieces.

    A part may count neighbours of its own, under "own_neighbours". They are numbered on from
    those of the parts before it.
    """

    def __init__(self, job: BlockJob, manifest: Manifest) -> None:
        parts = [part for part in manifest.parts if "pairs" in part.pieces]
        self._files = job.in_threads(job.read, manifest.pieces_named("pairs"))
        self._marks = job.in_threads(lambda file: file.array("marks"), self._files)
        self._shifts = offsets_of(np.array([p.facts.get("own_neighbours", 0) for p in parts], int))
        self.size = sum(file.length("pairs") for file in self._files)

    def ranges(self, nodes: int, size: int) -> list[tuple[int, int]]:
        """Ranges of at most `size` nodes with about `size` pairs, unless one node has more."""
        marks = np.concatenate(self._marks)
        weights = np.concatenate([np.diff(file.array("mark_places")) for file in self._files])
        order = np.argsort(marks)
        filled = offsets_of(weights[order])[:-1] // size
        cuts = np.union1d(marks[order[1:][np.diff(filled) > 0]], [0, nodes]).tolist()
        starts = [at for span in itertools.pairwise(cuts) for at in range(*span, size)]
        return list(itertools.pairwise([*(starts or [0]), nodes]))

    def block(self, first: int, last: int) -> Block:
        slices = zip(self._files, self._marks, self._shifts, strict=False)
        pairs = distinct(np.concatenate([_slice(*own, first, last) for own in slices]))
        nodes, neighbours = unpacked(pairs)
        sizes = count_codes(nodes - np.uint32(first), last - first)
        return Block(first, offsets_of(sizes), neighbours.copy())


def _slice(file: ArrayFile, marks: Array, shift: int, first: int, last: int) -> Array:
    low, high = marks.searchsorted(np.array([first, last], np.uint32))
    start, stop = file.array("mark_places", max(low - 1, 0), high + 1)[[0, -1]]
    pairs = file.array("pairs", start, stop)
    pairs = pairs[slice(*pairs.searchsorted(np.array([first << 32, last << 32], np.uint64)))]
    pairs += np.uint64(shift)
    return pairs
