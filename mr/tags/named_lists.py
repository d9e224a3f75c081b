"""The last step: each measure's lists in the order of users, with names."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mr.columns import Texts, take, to_arrow
from mr.kernels.grouping import count_codes
from mr.records import Manifest, Part, Source
from mr.tables.job import TableJob
from mr.tables.names import names_of
from mr.tables.ordered import Columns, write_ordered
from mr.tags.assignments import read_assignments
from mr.tags.dictionaries import dictionary
from mr.tags.folding import folded
from mr.tags.schemas import TAG_NAMES


class NamedListsJob(TableJob):
    """Map only: measures -> a "result" for each. The first task adds a "catalogue" for look-ups.

    The lists of each measure are an input of its name.
    """

    items: Manifest
    tags: Manifest
    assignments: Manifest
    names: Source
    tag_names: Source
    measures: list[str]

    def splits(self) -> list[list[str]]:
        return self.shared_out(self.measures)

    def map_split(self, split: list[str]) -> Iterator[Part]:
        ids = dictionary(self, self.items).texts("ids")
        names, accounts = names_of(self, ids, self.names)

        def named(rows: Columns) -> Columns:
            return {**rows, "item": take(ids, rows["item"]), "name": take(names, rows["item"])}

        for measure in split:
            runs = getattr(self, measure).pieces_named("lists")
            yield write_ordered(self, f"tag_recommendations/{measure}", runs, named)
            self.advance(1 / len(self.measures))
        if split[0] == self.measures[0]:
            yield from accounts
            yield from self._catalogue(ids, names)

    def _catalogue(self, ids: Texts, names: Texts) -> Iterator[Part]:
        tags = dictionary(self, self.tags).texts("ids")
        tag_names, accounts = names_of(self, tags, self.tag_names, TAG_NAMES, folded)
        yield from accounts
        pieces = {"vocabulary": self.write("vocabulary", {"ids": tags, "names": tag_names})}

        users = np.zeros(len(ids), np.int64)
        for part in self.assignments.parts:
            rows = read_assignments(self, part)
            users += count_codes(rows.items[rows.first_of_item()], len(ids))
        table = pa.Table.from_arrays([ids, names, to_arrow(users)], ["item", "name", "users"])
        with self.create("tagged_items.parquet", pieces) as file:
            pq.write_table(table, file, use_dictionary=False, store_schema=False)

        steps: list[Manifest] = [getattr(self, measure) for measure in self.measures]
        covered = max(sum(part.facts["lists"] for part in step.parts) for step in steps)
        counters = {"items": len(ids), "tags": len(tags), "covered": covered}
        yield Part("catalogue", 0, pieces, counters)
