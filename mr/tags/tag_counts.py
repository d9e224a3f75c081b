"""MapReduces 1 and 2: how often each user gave each tag, and how often each item got it."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from mr.columns import Array, offsets_of
from mr.job import BlockJob
from mr.kernels.grouping import gather
from mr.records import Manifest, Part, Piece
from mr.tags.assignments import read_assignments
from mr.tags.dictionaries import dictionary
from mr.tags.profiles import Profiles, profile_of_entry

_MEMORY_PER_ROW = 200  # the steps that score hold a partition beside their users' lists
_MOST_ROWS = 1 << 22


class _TagCountsJob(BlockJob):
    assignments: Manifest

    def splits(self) -> list[list[Part]]:
        return self.shared_out(self.assignments.of_kind("assignments"))

    def store(self, key: int, profiles: Profiles) -> Part:
        facts = {
            "profiles": len(profiles.owners),
            "entries": len(profiles.tags),
            "largest": int(profiles.counts.max()),
            "tags": self.assignments.of_kind("assignments")[0].facts["tags"],
        }
        pieces = {"profiles": self.write("profiles", profiles._asdict())}
        return Part("profiles", key, pieces, facts=facts)


class UserTagCountsJob(_TagCountsJob):
    """Map only: a partition of assignments -> the "profiles" of its users, in their order."""

    def map_split(self, split: list[Part]) -> Iterator[Part]:
        def count(part: Part) -> Part:
            rows = read_assignments(self, part)
            counted = _count_pairs(profile_of_entry(rows.offsets), rows.tags)
            return self.store(part.key, _as_profiles(*counted))

        yield from self.in_threads(count, split)


class ItemTagCountsJob(_TagCountsJob):
    """map     a partition of assignments -> (a range of items, its (item, tag) counts there)
    reduce  a range's counts -> its "profiles", the longest first
    """

    items: Manifest

    def map_split(self, split: list[Part]) -> Iterator[tuple[int, Any]]:
        bounds = self._item_bounds().astype(np.uint64) << np.uint64(32)

        def count(part: Part) -> tuple[Piece, list[int]]:
            rows = read_assignments(self, part)
            pairs, counts = _count_pairs(rows.items, rows.tags)
            piece = self.write("counts", {"pairs": pairs, "counts": counts})
            return piece, np.searchsorted(pairs, bounds).tolist()

        for piece, cuts in self.in_threads(count, split):
            for at in np.flatnonzero(np.diff(cuts)).tolist():
                yield at, [piece, cuts[at], cuts[at + 1]]

    def _item_bounds(self) -> Array:
        """Ranges with about equally many rows, the same in every task."""
        items = dictionary(self, self.items)
        rows = np.empty(items.length("rank"), np.int64)
        rows[items.array("rank")] = items.array("rows")
        ends = offsets_of(rows)
        fitting = min(max(self.resources.memory // _MEMORY_PER_ROW, 1), _MOST_ROWS)
        ranges = max(math.ceil(ends[-1] / fitting), self.resources.tasks)
        return np.searchsorted(ends, np.linspace(0, ends[-1], min(ranges, len(rows)) + 1))

    def reduce_key(self, key: int, values: list[tuple[Piece, int, int]]) -> Iterator[Part]:
        spans = [(self.read(piece), start, stop) for piece, start, stop in values]
        pairs = np.concatenate([file.array("pairs", *span) for file, *span in spans])
        counts = np.concatenate([file.array("counts", *span) for file, *span in spans])
        order = np.argsort(pairs, kind="stable")  # which merges sorted runs
        pairs = gather(pairs, order)
        starts = _run_starts(pairs)
        summed = np.diff(offsets_of(gather(counts, order))[starts]).astype(np.uint32)
        yield self.store(key, _longest_first(_as_profiles(pairs[starts[:-1]], summed)))


def _run_starts(values: Array) -> Array:
    """Where each run of equal values starts, and where the last one ends."""
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))


def _count_pairs(owners: Array, tags: Array) -> tuple[Array, Array]:
    pairs = np.sort(owners.astype(np.uint64) << np.uint64(32) | tags)
    starts = _run_starts(pairs)
    return pairs[starts[:-1]], np.diff(starts).astype(np.uint32)


def _as_profiles(pairs: Array, counts: Array) -> Profiles:
    owners = (pairs >> np.uint64(32)).astype(np.uint32)
    offsets = _run_starts(owners)
    return Profiles(owners[offsets[:-1]], offsets, pairs.astype(np.uint32), counts)


def _longest_first(profiles: Profiles) -> Profiles:
    """Loops of equal length in a row are predicted, and high sums met early keep others out."""
    lengths = np.diff(profiles.offsets)
    order = np.argsort(-lengths, kind="stable")
    offsets = offsets_of(lengths[order])
    shifts = np.repeat(profiles.offsets[order] - offsets[:-1], lengths[order])
    entries = shifts + np.arange(offsets[-1])
    tags, counts = gather(profiles.tags, entries), gather(profiles.counts, entries)
    return Profiles(profiles.owners[order], offsets, tags, counts)
