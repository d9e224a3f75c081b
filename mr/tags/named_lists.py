"""The last step: each measure's lists in the order of users, with names."""

from collections.abc import Iterator

from mr.columns import Texts, take
from mr.records import Manifest, Part, Source
from mr.tables.job import TableJob
from mr.tables.names import names_of
from mr.tables.ordered import Columns, write_ordered
from mr.tags.dictionaries import dictionary
from mr.tags.folding import folded
from mr.tags.schemas import TAG_NAMES


class NamedListsJob(TableJob):
    """Map only: measures -> a "result" for each. The first task adds a "catalogue" for look-ups.

    The lists of each measure are an input of its name.
    """

    items: Manifest
    tags: Manifest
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
        columns = {"items": ids, "item_names": names, "tags": tags, "tag_names": tag_names}
        lists = {
            measure: sum(part.facts["lists"] for part in getattr(self, measure).parts)
            for measure in self.measures
        }
        counters = {"items": len(ids), "tags": len(tags), "covered": max(lists.values())}
        yield Part("catalogue", 0, {"catalogue": self.write("catalogue", columns)}, counters)
