"""Assignments as rows of (tag, item), so that related items can take tags for users."""

from collections.abc import Iterator

import numpy as np

from mr.columns import Array, Texts, take
from mr.job import BlockJob
from mr.records import Manifest, Part
from mr.tables.buckets import bucketed
from mr.tables.reader import Coded
from mr.tags.assignments import read_assignments
from mr.tags.dictionaries import dictionary


class ItemsByTagJob(BlockJob):
    """Map only: partitions of assignments -> "rows", in buckets of tags."""

    assignments: Manifest
    items: Manifest
    tags: Manifest

    def splits(self) -> list[list[Part]]:
        return self.shared_out(self.assignments.of_kind("assignments"))

    def map_split(self, split: list[Part]) -> Iterator[Part]:
        items, tags = (dictionary(self, step).texts("ids") for step in (self.items, self.tags))

        def turn(part: Part) -> Part:
            rows = read_assignments(self, part)
            columns = {"tag": _coded(rows.tags, tags), "item": _coded(rows.items, items)}
            piece = self.write("rows", bucketed(columns))
            return Part("rows", part.key, {"rows": piece}, {"tagged_rows": len(rows.tags)})

        yield from self.in_threads(turn, split)


def _coded(numbers: Array, ids: Texts) -> Coded:
    used, codes = np.unique(numbers, return_inverse=True)
    return Coded(codes.astype(np.uint32), take(ids, used))
