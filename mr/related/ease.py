"""EASE (Steck, "Embarrassingly Shallow Autoencoders for Sparse Data", 2019), on presence.

With G the items' counts of common users and P = (G + λI)⁻¹, B's weight in A's list is
−P[A, B] / P[B, B].
"""

import functools
import math
from collections.abc import Iterator

import numpy as np

from mr.columns import Array, offsets_of
from mr.errors import UsageError
from mr.job import BlockJob
from mr.kernels.grouping import gather
from mr.kernels.jit import kernel
from mr.kernels.top_lists import TopLists, drain, empty_lists, offer
from mr.records import Manifest, Part, Piece
from mr.related.candidates import CandidatesJob, chosen_method
from mr.related.postings import read_items, read_tally, stored_postings

_BYTES_PER_CELL = 11  # P, and half of G
_NOISE = 1e-12  # less is what rounding leaves of a true 0


class CommonUsersJob(BlockJob):
    """map     partitions of postings -> ("counts", G for their users)
    reduce  -> "counts": the most popular items, and G's lower triangle, row after row
    """

    items: Manifest
    postings: Manifest
    most: int
    choice: Manifest | None = None

    def splits(self) -> list[list[int]]:
        if self.choice and chosen_method(self.choice).measure != "ease":
            return []
        count = min(self.most, self.postings.counters()["items"])
        require_room(count, self.resources.memory)
        return self.shared_out(range(len(self.postings.of_kind("postings")))) if count else []

    def _popular(self) -> Array:
        users, ranks = read_tally(self, self.postings, "users"), read_items(self, self.items)
        order = np.lexsort((ranks.array("rank"), -users))
        return np.sort(order[: min(self.most, np.count_nonzero(users))])

    def map_split(self, split: list[int]) -> Iterator[tuple[str, Piece]]:
        popular, parts = self._popular(), self.postings.of_kind("postings")
        places = np.full(self.items.part("items").facts["count"], len(popular), np.uint32)
        places[popular] = np.arange(len(popular))
        counts, threads = np.zeros(_triangle(len(popular)), np.uint32), self.resources.threads
        for number in split:
            postings = stored_postings(self.read(parts[number].pieces["postings"]))
            items = gather(places, postings.items)
            inside = items < len(popular)
            offsets = offsets_of(inside)[postings.offsets]
            count = functools.partial(_count_pairs, offsets, items[inside], counts, threads)
            self.in_threads(count, range(threads))
            self.advance(1 / len(parts))
        yield "counts", self.write("counts", {"items": popular, "counts": counts})

    def reduce_key(self, key: str, values: list[Piece]) -> Iterator[Part]:
        first, piece = self.read(values[0]), values[0]
        if len(values) > 1:
            counts = first.array("counts")
            for other in values[1:]:
                counts += self.read(other).array("counts")
            piece = self.write("counts", {"items": first.array("items"), "counts": counts})
        yield Part("counts", pieces={"counts": piece})


class EaseWeightsJob(CandidatesJob):
    """One task: G -> "candidates" of the most popular items."""

    common: Manifest

    def reused_parts(self) -> list[Part]:
        return super().reused_parts() if self.splits() else []

    def splits(self) -> list[int]:
        return [0] if self.common.of_kind("counts") else []

    def map_split(self, split: int) -> Iterator[Part]:
        from scipy.linalg import lapack

        file = self.read(self.common.part("counts").pieces["counts"])
        items = file.array("items")
        require_room(len(items), self.resources.memory)
        counts, matrix = file.array("counts"), np.zeros((len(items), len(items)))
        for row in range(len(items)):
            matrix[row, : row + 1] = counts[_triangle(row) : _triangle(row + 1)]
        matrix[np.diag_indices(len(items))] += self.method.ease_lambda
        # Both work in place, on the upper half of the transpose.
        if lapack.dpotrf(matrix.T, clean=False, overwrite_a=True)[1]:
            raise UsageError("ease cannot tell some items apart. Raise --ease-lambda.")
        self.advance(0.3)
        lapack.dpotri(matrix.T, overwrite_c=True)

        lists = empty_lists(np.full(len(items), min(self.top, len(items))))
        listable, method = self.listable[0][items], self.method
        diagonal, ranks = matrix.diagonal().copy(), self.ranks[items]
        _rank_weights(
            matrix,
            diagonal,
            counts,
            method.min_common,
            float(method.shrink),
            ranks,
            listable,
            lists,
        )
        owners, entries = drain(lists, ranked=False)
        yield self.store_candidates([0], items[owners].astype(np.uint32), entries)


def require_room(items: int, memory: int) -> None:
    if items**2 * _BYTES_PER_CELL > memory:
        raise UsageError(
            f"ease on {items:,} items needs {items**2 * _BYTES_PER_CELL / 2**20:,.0f} MiB for its "
            f"matrices, and --memory leaves a task {memory / 2**20:,.0f} MiB. Raise --memory, or "
            f"lower --ease-items to {math.isqrt(memory // _BYTES_PER_CELL):,}."
        )


def _triangle(rows: int) -> int:
    return rows * (rows + 1) // 2


@kernel
def _count_pairs(offsets: Array, items: Array, counts: Array, threads: int, turn: int) -> None:
    """Threads take the triangle's rows in turn."""
    for user in range(len(offsets) - 1):
        for at in range(offsets[user], offsets[user + 1]):
            row = np.int64(items[at])
            if row % threads == turn:
                cells = counts[row * (row + 1) // 2 :]
                for other in range(np.uint64(offsets[user]), np.uint64(at + 1)):
                    cells[items[other]] += 1


@kernel
def _rank_weights(
    inverse: Array,
    diagonal: Array,
    counts: Array,
    min_common: int,
    shrink: float,
    ranks: Array,
    listable: Array,
    lists: TopLists,
) -> None:
    for row in range(len(ranks)):
        for column in range(row):
            n = np.int64(counts[row * (row + 1) // 2 + column])
            if n >= min_common:
                for owner, other in ((row, column), (column, row)):
                    score = -inverse[row, column] / diagonal[other] * n / (n + shrink)
                    if score > max(lists.floors[owner], _NOISE) and listable[other]:
                        offer(lists, owner, score, int(n), ranks[other])
