"""MapReduces 3 and 4: the size of each profile, the number of profiles, and each tag's spread."""

from collections.abc import Iterator

from mr.job import BlockJob
from mr.records import Manifest, Part
from mr.tags.profiles import Side, Totals, added_up, stored_totals, totals_of


class ProfileSizesJob(BlockJob):
    """map     partitions of profiles -> "sizes" for each, and ("totals", of those partitions)
    reduce  all totals -> "totals"
    """

    counts: Manifest

    def splits(self) -> list[list[int]]:
        return self.shared_out(range(len(Side(self.read, self.counts))))

    def map_split(self, split: list[int]) -> Iterator[Part | tuple[str, Part]]:
        side, parts = Side(self.read, self.counts), []

        def measure(partition: int) -> Totals:
            profiles = side.profiles(partition)
            piece = self.write("sizes", {"sizes": profiles.sizes()})
            parts.append(Part("sizes", partition, {"sizes": piece}))
            return totals_of(profiles, side.tag_count)

        yield "totals", self._store(added_up(map(measure, split)))
        yield from parts

    def reduce_key(self, key: str, values: list[Part]) -> Iterator[Part]:
        yield self._store(added_up(stored_totals(self.read, part) for part in values))

    def _store(self, totals: Totals) -> Part:
        pieces = {"totals": self.write("totals", {"spread": totals.spread})}
        facts = {"profiles": totals.profiles, "assignments": totals.assignments}
        return Part("totals", pieces=pieces, facts=facts)
