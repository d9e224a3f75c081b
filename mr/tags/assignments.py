"""Parsed rows as a set: each user's distinct (item, tag) assignments."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mr.columns import Array, offsets_of
from mr.job import BlockJob
from mr.kernels.grouping import count_codes, gather, group_rows
from mr.records import Manifest, Part
from mr.related.item_counts import piece_numbering
from mr.tables.buckets import BUCKETS, Partition, plan_partitions, row_count
from mr.tags.dictionaries import dictionary, size_of

_MEMORY_PER_ROW = 100


class Assignments(NamedTuple):
    """One partition of users. User u has rows offsets[u] to offsets[u + 1], by item, then tag."""

    offsets: Array
    items: Array
    tags: Array

    def first_of_item(self) -> Array:
        """Which rows are the first of their user and item."""
        first: Array = np.append(True, np.diff(self.items) != 0)
        first[self.offsets[:-1]] = True
        return first


def read_assignments(job: BlockJob, part: Part) -> Assignments:
    return Assignments(*map(job.read(part.pieces["assignments"]).array, Assignments._fields))


class DistinctAssignmentsJob(BlockJob):
    """Map only: ranges of user buckets -> "assignments" for each, with the ids of its "users"."""

    rows: Manifest
    items: Manifest
    tags: Manifest

    def splits(self) -> list[list[tuple[int, int]]]:
        rows = row_count(self.rows)
        return self.shared_out(plan_partitions(rows, _MEMORY_PER_ROW, self.resources))

    def map_split(self, split: list[tuple[int, int]]) -> Iterator[Part]:
        files = self.in_threads(self.read, self.rows.pieces_named("rows"))
        item_numbering, tag_numbering = self._numbering(self.items), self._numbering(self.tags)
        counts = {"items": size_of(self.items), "tags": size_of(self.tags)}

        def collect(buckets: tuple[int, int]) -> Part | None:
            self.advance((buckets[1] - buckets[0]) / BUCKETS)
            partition = Partition(files, *buckets)
            users = partition.keys()
            if not len(users.ids):
                return None
            found = _distinct(
                (users.of_row, len(users.ids)),
                (partition.codes("item", item_numbering), counts["items"]),
                (partition.codes("tag", tag_numbering), counts["tags"]),
            )
            pieces = {
                "assignments": self.write("assignments", found._asdict()),
                "users": self.write("users", {"ids": users.ids}),
            }
            counters = {"users": len(users.ids), "assignments": len(found.tags)}
            return Part("assignments", buckets[0], pieces, counters, counts)

        yield from filter(None, self.in_threads(collect, split))

    def _numbering(self, step: Manifest) -> list[Array]:
        ranks = dictionary(self, step).array("rank")
        by_popularity = piece_numbering(self, step, self.rows.pieces_named("rows"))
        return [gather(ranks, numbers) for numbers in by_popularity]


def _distinct(*columns: tuple[Array, int]) -> Assignments:
    """From users, items and tags, each with the number of its distinct codes."""
    order = None
    for codes, distinct in reversed(columns):
        order, _ = group_rows(codes, distinct, order)
    assert order is not None
    users, items, tags = (gather(codes, order) for codes, _ in columns)
    new = np.append(True, (np.diff(users) | np.diff(items) | np.diff(tags)) != 0)
    return Assignments(offsets_of(count_codes(users[new], columns[0][1])), items[new], tags[new])
